package meter

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// generator writes random valid modules that always halt: functions call only
// later ones, and each trip round a loop takes from one budget.
type generator struct {
	t      *rapid.T
	fn     int
	labels []string // that take no value, and lead forward
	serial int
}

const generatedFuncs = 4

func generate(t *rapid.T) string {
	g := &generator{t: t}
	var b strings.Builder
	b.WriteString(`(module (type $f (func (param i32) (result i32)))
	  (import "test" "mix" (func $mix (type $f)))
	  (memory (export "memory") 16 20) (table 6 12 funcref) (elem (i32.const 0) $mix $f3) (elem $e func $mix)
	  (data $d "0123456789abcdef") (global $budget (mut i32) (i32.const 60)) (global $g (export "g") (mut i32) (i32.const 7))
	  (func $spend (result i32) (global.set $budget (i32.sub (global.get $budget) (i32.const 1))) (i32.gt_s (global.get $budget) (i32.const 0)))
	  (func $pair (param i32) (result i32 i32) (if (local.get 0) (then (return (i32.const 3) (local.get 0)))) (i32.const 5) (call $mix (i32.const 1)))
	  (func (export "run") (result i32) (local $i i32)
	    (loop $fill (i32.store (local.get $i) (i32.mul (local.get $i) (i32.const 0x9e3779b1)))
	      (br_if $fill (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 251))) (i32.const 1000000))))
	    (call $f0 (i32.const 1)))`)
	for g.fn = range generatedFuncs {
		fmt.Fprintf(&b, "\n(func $f%d (type $f) (local $pc i32) %s %s)", g.fn, g.statements(3), g.value(2))
	}
	return b.String() + ")"
}

func (g *generator) pick(n int) int { return rapid.IntRange(0, n-1).Draw(g.t, "") }

func (g *generator) label() string {
	g.serial++
	return fmt.Sprint("$l", g.serial)
}

func (g *generator) value(depth int) string {
	choices := 4
	if depth > 0 {
		choices = 11
	}
	switch v := func() string { return g.value(depth - 1) }; g.pick(choices) {
	case 0:
		return fmt.Sprintf("(i32.const %d)", g.pick(6))
	case 1:
		return "(local.get 0)"
	case 2:
		return "(global.get $g)"
	case 3:
		return "(local.get $pc)"
	case 4:
		return fmt.Sprintf("(i32.%s %s %s)", []string{"add", "mul", "xor", "lt_u", "rem_u"}[g.pick(5)], v(), v())
	case 5:
		return fmt.Sprintf("(i32.load (i32.and %s (i32.const 0xfffff)))", v())
	case 6:
		return fmt.Sprintf("(if (result i32) %s (then %s) (else %s))", v(), v(), v())
	case 7:
		return fmt.Sprintf("(i32.sub (call $pair %s))", v())
	case 8:
		return fmt.Sprintf("(memory.grow (i32.const %d))", g.pick(4))
	case 9:
		if g.fn < generatedFuncs-1 {
			return fmt.Sprintf("(call_indirect (type $f) %s (i32.const %d))", v(), g.pick(2))
		}
		return fmt.Sprintf("(table.grow (ref.func $mix) (i32.const %d))", g.pick(5))
	default:
		if later := generatedFuncs - 1 - g.fn; later > 0 {
			return fmt.Sprintf("(call $f%d %s)", g.fn+1+g.pick(later), v())
		}
		return fmt.Sprintf("(call $mix %s)", v())
	}
}

func (g *generator) statements(depth int) string {
	var b strings.Builder
	for range 1 + g.pick(3) {
		b.WriteString(g.statement(depth) + " ")
	}
	return b.String()
}

// size is an address or a length, often near a multiple of the chunk.
func (g *generator) size() string {
	return fmt.Sprintf("(i32.const %d)", max([]int{0, 0, 1000, chunk, 2 * chunk}[g.pick(5)]+g.pick(7)-3, 0))
}

func (g *generator) statement(depth int) string {
	choices := 8
	if depth > 0 {
		choices = 14
	}
	switch v := g.value(2); g.pick(choices) {
	case 0:
		return fmt.Sprintf("(local.set 0 %s)", v)
	case 1:
		return fmt.Sprintf("(global.set $g (call $mix (i32.add (global.get $g) %s)))", v)
	case 2:
		return fmt.Sprintf("(memory.fill %s %s %s)", g.size(), v, g.size())
	case 3:
		return fmt.Sprintf("(memory.copy %s %s %s)", g.size(), g.size(), g.size())
	case 4:
		return fmt.Sprintf("(memory.init $d %s (i32.const 1) (i32.const %d))", g.size(), g.pick(17))
	case 5:
		return fmt.Sprintf("(table.init $e (i32.const %d) (i32.const 0) (i32.const 1))", g.pick(7))
	case 6:
		if len(g.labels) > 0 {
			return fmt.Sprintf("(br_if %s %s)", g.labels[g.pick(len(g.labels))], v)
		}
		return "(nop)"
	case 7:
		return fmt.Sprintf("(if (i32.eq %s (i32.const 3)) (then (return (global.get $g))))", v)
	case 8:
		return fmt.Sprintf("(if %s (then %s) (else %s))", v, g.statements(depth-1), g.statements(depth-1))
	case 9:
		l := g.label()
		g.labels = append(g.labels, l)
		defer func() { g.labels = g.labels[:len(g.labels)-1] }()
		return fmt.Sprintf("(block %s %s)", l, g.statements(depth-1))
	case 10:
		l := g.label()
		return fmt.Sprintf("(loop %s %s (br_if %s (call $spend)))", l, g.statements(depth-1), l)
	default:
		return g.dispatch(depth)
	}
}

// dispatch writes gotos as Go's compiler does, and near misses of that.
func (g *generator) dispatch(depth int) string {
	loop, arms := g.label(), make([]string, 1+g.pick(4))
	for i := range arms {
		arms[i] = g.label()
	}
	code := "(br_table "
	for range 1 + g.pick(5) {
		code += arms[g.pick(len(arms))] + " "
	}
	code += "(local.get $pc))"
	if g.pick(5) == 0 {
		code = g.statement(0) + code
	}
	for i, arm := range arms {
		jump := fmt.Sprintf("(local.set %s (i32.const %d)) (br %s)", []string{"$pc", "$pc", "$pc", "0"}[g.pick(4)], g.pick(7)-1, loop)
		if others := append(slices.Concat(arms[i+1:], g.labels), loop); g.pick(4) == 0 {
			jump = fmt.Sprintf("(br_table %s %s %s)", others[g.pick(len(others))], others[g.pick(len(others))], g.value(1))
		}
		code = fmt.Sprintf("(block %s %s) (global.set $g (call $mix (i32.add (global.get $g) (i32.const %d)))) %s (if (i32.and (call $spend) %s) (then %s))",
			arm, code, i, g.statement(depth-1), []string{"(i32.const 1)", "(global.get $g)"}[g.pick(2)], jump)
	}
	return fmt.Sprintf("(loop %s %s)", loop, code)
}
