package recipe

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const maxPattern = 1000

// pattern takes a regular expression in Go's syntax, as a contract's schemas do,
// and gives the program one in JavaScript's that matches the same.
func (r *reader) pattern(n node) string {
	if _, done := r.program.Patterns[n.Value]; done || r.size > maxSize {
		return n.Value
	}
	if n.Kind != yaml.ScalarNode || n.null() || len(n.Value) > maxPattern || strings.Contains(n.Value, "{{") {
		r.want(n, fmt.Sprintf("a regular expression in quotes, with no template and within the limit of %d bytes", maxPattern))
		return ""
	}
	re, err := syntax.Parse(n.Value, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		r.fail(n, "invalid regular expression: %s in %.60q", fault.Code, fault.Expr)
		return ""
	}
	script := inJavaScript(re)
	r.charge(n, len(script))
	r.program.Patterns[n.Value] = script
	return n.Value
}

var fixedOps = map[syntax.Op]string{
	syntax.OpNoMatch: `[]`, syntax.OpAnyChar: `[^]`, syntax.OpAnyCharNotNL: `[^\n]`,
	syntax.OpBeginText: `^`, syntax.OpEndText: `$`, syntax.OpBeginLine: `(?<![^\n])`, syntax.OpEndLine: `(?![^\n])`,
	syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
	syntax.OpStar: `*`, syntax.OpPlus: `+`, syntax.OpQuest: `?`,
}

// inJavaScript writes re for the flag u alone. It keeps whether there is a match, not where.
func inJavaScript(re *syntax.Regexp) string {
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, "(?:"+inJavaScript(sub)+")")
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, c := range re.Rune {
			class := fmt.Sprintf(`\u{%x}`, c)
			for other := unicode.SimpleFold(c); other != c && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				class += fmt.Sprintf(`\u{%x}`, other)
			}
			parts = append(parts, "["+class+"]")
		}
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			parts = append(parts, fmt.Sprintf(`\u{%x}-\u{%x}`, re.Rune[i], re.Rune[i+1]))
		}
		return "[" + strings.Join(parts, "") + "]"
	case syntax.OpAlternate:
		return strings.Join(parts, "|")
	case syntax.OpRepeat:
		if re.Max < 0 {
			return fmt.Sprintf("%s{%d,}", parts[0], re.Min)
		}
		return fmt.Sprintf("%s{%d,%d}", parts[0], re.Min, re.Max)
	}
	return strings.Join(parts, "") + fixedOps[re.Op]
}
