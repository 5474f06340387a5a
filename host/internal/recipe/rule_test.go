package recipe_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/airlock/airlock/host/internal/schema"
)

// judge returns a function that tells which of the tests a JSON value passes.
func (k kitchen) judge(tests []string) func(value string) []bool {
	k.Helper()
	text := "result: '{{steps}}'\nsteps:\n"
	for i, test := range tests {
		text += fmt.Sprintf("- {name: t%d, tool: echo, if: {value: '{{args.v}}', %s}}\n", i, test)
	}
	d := k.cook(text)
	return func(value string) (passed []bool) {
		var ran map[string]any
		if got := d.call(`{"limit": 2, "v": ` + value + "}"); json.Unmarshal([]byte(got), &ran) != nil {
			k.Fatalf("%s: %s", value, got)
		}
		for i := range tests {
			passed = append(passed, ran[fmt.Sprint("t", i)] != nil)
		}
		return passed
	}
}

var values = strings.Fields(`null false true 0 1 2 2.5 3 "" "a" "ab" "abc" "😀😀" [] [1] [1,1] [1,"a",2] {} {"a":1} {"a":"x","b":[1]} {"b":{"b":{"b":1}}} {"constructor":1}`)

func testRules(k kitchen) {
	table := [][2]string{
		{"", `true 1 2 2.5 3 "a" "ab" "abc" "😀😀" [1] [1,1] [1,"a",2] {"a":1} {"a":"x","b":[1]} {"b":{"b":{"b":1}}} {"constructor":1}`},
		{"equals: null", "null"},
		{"equals: {b: [1.0], a: x}", `{"a":"x","b":[1]}`},
		{"in: [1, a, [1]]", `1 "a" [1]`},
		{"in: ab 3", `3 "" "a" "ab"`},
		{"contains: a", `"a" "ab" "abc" [1,"a",2]`},
		{"min: 2, max: '{{args.limit}}'", `2 "ab" "😀😀" [1,1]`},
		{"matches: ^a, not: {contains: c, equals: a}", `"ab"`},
	}
	var tests []string
	for _, row := range table {
		tests = append(tests, row[0])
	}
	judge, passing := k.judge(tests), make([][]string, len(table))
	for _, value := range values {
		for i, passed := range judge(value) {
			if passed {
				passing[i] = append(passing[i], value)
			}
		}
	}
	for i, row := range table {
		if got := strings.Join(passing[i], " "); got != row[1] {
			k.Errorf("{%s} passes %s, want %s", row[0], got, row[1])
		}
	}
}

// testSchemas holds the interpreter to the validator that contracts use.
func testSchemas(k kitchen) {
	schemas := strings.Fields(`{} {"type":"integer"} {"type":["null","array"]} {"type":"object"} {"type":"boolean"} {"enum":[1,"a",[1],{}]}
		{"const":null} {"const":{"a":1}} {"minimum":1,"maximum":2} {"exclusiveMinimum":1,"exclusiveMaximum":3} {"minLength":2,"maxLength":2}
		{"pattern":"^a.$"} {"minItems":1,"maxItems":2} {"uniqueItems":true} {"items":{"type":"number"}} {"prefixItems":[true],"items":false}
		{"required":["a"]} {"required":["constructor"]} {"properties":{"a":{"type":"number"}}} {"properties":{"a":{}},"additionalProperties":false}
		{"minProperties":1,"maxProperties":1} {"not":{"type":"string"}} {"not":false} {"allOf":[{"minimum":1},{"maximum":2}]}
		{"anyOf":[{"type":"string"},{"type":"null"}]} {"oneOf":[{"type":"integer"},{"type":"number","minimum":2}]} {"format":"email"}
		{"type":"object","properties":{"b":{"$ref":"#"}}} {"$defs":{"n":{"type":"number"}},"$ref":"#/$defs/n","minimum":2}`)
	var tests []string
	for _, text := range schemas {
		tests = append(tests, "schema: "+text)
	}
	judge := k.judge(tests)
	for _, value := range values {
		for i, passed := range judge(value) {
			reference, err := schema.Compile([]byte(schemas[i]))
			if err != nil || passed != (reference.Validate([]byte(value)) == nil) {
				k.Errorf("%s against %s: got %v, %v", value, schemas[i], passed, err)
			}
		}
	}
}

// testPatterns holds the interpreter to package regexp.
func testPatterns(k kitchen) {
	patterns := strings.Fields(`a ^a$ (?m)^b$ (?i)^straße$ (?i)k ^.$ (?s)^a.b$ ^a.b$ ^\pL+$ [[:upper:]] \Aab\z \Q.\E ^\d{2,3}$ ^a{2,}$ ^(?P<x>a|b)+?$
		\bb\b \Bb ^\s$ [^\x00-\x{10FFFF}] ^(|a)$ \-\: ^(ab|c)*$`)
	var tests []string
	for _, pattern := range patterns {
		tests = append(tests, "matches: '"+pattern+"'")
	}
	judge := k.judge(tests)
	for _, text := range []string{"", "a", "a\n", "aa", "ab", "abc", "a\nb", "a\rb", "a.b", "STRAßE", "\u212a", "😀", "\u00a0", " ", "12", "1234", "-:"} {
		value, _ := json.Marshal(text)
		for i, passed := range judge(string(value)) {
			if passed != regexp.MustCompile(patterns[i]).MatchString(text) {
				k.Errorf("%q against %s: got %v", text, patterns[i], passed)
			}
		}
	}
}
