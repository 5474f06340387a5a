package quickjs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/wasm"
)

// This file assembles as much of WebAssembly's folded text form as the glue uses,
// and two additions: (string "text") is the address of a C string, and (pointer
// $f) is a C pointer to a function. Its input is a constant, so a mistake panics.

// form is a list in parentheses: its words, and then its lists.
type form struct {
	words []string
	forms []form
}

var comment = regexp.MustCompile(`;;.*`)

func parse(text string) []form {
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ").Replace(comment.ReplaceAllString(text, ""))
	open := []form{{}}
	for token := range strings.FieldsSeq(spaced) {
		switch last := len(open) - 1; token {
		case "(":
			open = append(open, form{})
		case ")":
			open[last-1].forms = append(open[last-1].forms, open[last])
			open = open[:last]
		default:
			open[last].words = append(open[last].words, token)
		}
	}
	return open[0].forms
}

// name is that of the function, variable or string in the form.
func (f form) name() string { return strings.Trim(f.words[1], `$"`) }

// valueType is that of a global, param, local or result.
func (f form) valueType() wasm.Type {
	return lookUp(map[string]wasm.Type{"i32": wasm.I32, "i64": wasm.I64}, f.words[len(f.words)-1])
}

func lookUp[T any](names map[string]T, name string) T {
	value, ok := names[name]
	if !ok {
		panic(fmt.Sprintf("quickjs: the glue uses %q, which is not defined", name))
	}
	return value
}

// plain holds the instructions that the text gives no immediates.
var plain = map[string]wasm.Code{
	"unreachable": {0x00}, "return": {0x0f}, "drop": {0x1a}, "then": {},
	"i64.load": {0x29, 0, 0}, "i64.store": {0x37, 0, 0},
	"i32.eqz": {0x45}, "i32.lt_u": {0x49}, "i64.eq": {0x51}, "i32.add": {0x6a}, "i64.add": {0x7c},
	"i32.wrap_i64": {0xa7}, "i64.extend_i32_u": {0xad}, "f64.convert_i32_s": {0xb7}, "f64.convert_i64_s": {0xb9},
}

// stringsAt is where strings go: the far end of the C stack, which grows down to
// address 0 and is stopped well short of it.
const stringsAt = 16

type assembler struct {
	funcs, globals, locals map[string]uint32
	strings                []byte
	pointersAt             uint32       // in the table
	pointers               []wasm.Const // to add there
}

func (a *assembler) function(f form) (t wasm.FuncType, body wasm.Func) {
	a.locals = map[string]uint32{}
	var code wasm.Code
	for _, part := range f.forms {
		switch part.words[0] {
		case "param":
			t.Params, a.locals[part.name()] = append(t.Params, part.valueType()), uint32(len(t.Params))
		case "result":
			t.Results = append(t.Results, part.valueType())
		case "local":
			a.locals[part.name()] = uint32(len(t.Params) + len(body.Locals))
			body.Locals = append(body.Locals, wasm.Locals{Count: 1, Type: part.valueType()})
		default:
			code = a.emit(code, part)
		}
	}
	body.Code = code.Op(wasm.OpEnd)
	return t, body
}

func (a *assembler) emit(c wasm.Code, forms ...form) wasm.Code {
	for _, f := range forms {
		switch f.words[0] {
		case "loop":
			c = a.emit(c.Open(wasm.OpLoop), f.forms...).Op(wasm.OpEnd)
		case "if":
			c = a.emit(a.emit(c, f.forms[0]).Open(wasm.OpIf), f.forms[1]).Op(wasm.OpEnd)
		default:
			c = a.instruction(a.emit(c, f.forms...), f)
		}
	}
	return c
}

func (a *assembler) instruction(c wasm.Code, f form) wasm.Code {
	switch f.words[0] {
	case "call":
		return c.Op(wasm.OpCall, lookUp(a.funcs, f.name()))
	case "local.get":
		return c.Op(wasm.OpLocalGet, lookUp(a.locals, f.name()))
	case "local.set":
		return c.Op(wasm.OpLocalSet, lookUp(a.locals, f.name()))
	case "global.get":
		return c.Op(wasm.OpGlobalGet, lookUp(a.globals, f.name()))
	case "global.set":
		return c.Op(wasm.OpGlobalSet, lookUp(a.globals, f.name()))
	case "br":
		return c.Op(wasm.OpBr, uint32(f.number()))
	case "i32.const":
		return c.I32(int32(f.number()))
	case "i64.const":
		return c.I64(f.number())
	case "string":
		c = c.I32(int32(stringsAt + len(a.strings)))
		a.strings = append(append(a.strings, f.name()...), 0)
		return c
	case "pointer":
		c = c.I32(int32(a.pointersAt) + int32(len(a.pointers)))
		a.pointers = append(a.pointers, wasm.Const{Op: wasm.OpRefFunc, Func: lookUp(a.funcs, f.name())})
		return c
	}
	return append(c, lookUp(plain, f.words[0])...)
}

func (f form) number() int64 {
	n, err := strconv.ParseInt(f.words[1], 0, 64)
	if err != nil {
		panic(err)
	}
	return n
}
