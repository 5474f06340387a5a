package scorers

import (
	"strings"
	"testing"
)

func TestJSONSchema(t *testing.T) {
	const person = `{"type":"object","required":["name"],"properties":{"age":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer","minimum":0}}}`
	for _, c := range []struct{ schema, output, reason, err string }{
		{person, `{"name":"a","age":3.0}`, "", ""},
		{person, `{"age":-1}`, "at '': missing property 'name'; at '/age': minimum: got -1, want 0", ""},
		{person, `{"name":"a","age":1e9999999}`, "a number is over the limit of 1000 digits", ""},
		{``, `1`, "", "missing"},
		{`{"type":"text"}`, `1`, "", "not valid against metaschema"},
		{`{"$ref":"other.json"}`, `1`, "", "no URLLoader"},
		{`{"$ref":"file:///nowhere/schema.json"}`, `1`, "", "no URLLoader"},
	} {
		s, err := JSONSchema(Case[SchemaConfig]{Output: []byte(c.output), Config: SchemaConfig{raw(c.schema)}})
		if c.err != "" {
			if err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("schema %s: got %v, want %q", c.schema, err, c.err)
			}
		} else if err != nil || s.Reason != c.reason || (s.Score == 1) != (c.reason == "") {
			t.Errorf("%s: got %+v, %v", c.output, s, err)
		}
	}
}

func TestIsJSON(t *testing.T) {
	check(t, IsJSON,
		row{output: `{"a":1}`, want: 1},
		row{output: `" {\"a\":1}\n"`, want: 1},
		row{output: `"hello"`, reason: "not JSON"},
		row{output: `""`},
		row{output: `"NaN"`},
		row{output: `"{} {}"`},
		row{output: jsonString(strings.Repeat("[", 257) + strings.Repeat("]", 257))},
		row{output: `"{\"a\":1}"`, config: `{"schema":{"required":["b"]}}`, reason: "missing property 'b'"},
	)
}

func TestContainsJSON(t *testing.T) {
	check(t, ContainsJSON,
		row{output: `[]`, want: 1},
		row{output: jsonString(`Sure {here}: {"a": "}"} - done`), want: 1},
		row{output: `"see [1], - [ ] todo, func() {}"`},
		row{output: `42`},
		row{output: jsonString(`{"a":1} or {"b":2}`), config: `{"schema":{"required":["b"]}}`, want: 1},
		row{output: jsonString(`so {"a":{"b":2}}`), config: `{"schema":{"required":["b"]}}`, reason: "missing property"},
		row{output: jsonString(strings.Repeat("[", 100_000)), reason: "too many brackets"},
	)
}

func TestNumber(t *testing.T) {
	check(t, Number,
		row{output: `90`, expected: `100`, want: 0.9},
		row{output: `" 1e2 "`, expected: `100`, want: 1},
		row{output: `0`, expected: `0`, want: 1},
		row{output: `-5`, expected: `5`},
		row{output: `1.1`, config: `{"value":1,"tolerance":0.1}`, want: 1},
		row{output: `1.1001`, config: `{"value":1,"tolerance":0.1}`},
		row{output: `-105`, config: `{"value":-100,"relative_tolerance":0.05}`, want: 1},
		row{output: `1e300`, config: `{"value":1,"relative_tolerance":1}`},
		row{output: `"NaN"`, expected: `1`, reason: "not a finite number"},
		row{output: `1e999999999`, expected: `1`, reason: "not a finite number"},
		row{output: `""`, expected: `0`, reason: "not a finite number"},
		row{output: `null`, expected: `0`, reason: "not a finite number"},
		row{output: `1`, expected: `"one"`, err: "not a finite number"},
		row{output: `1`, config: `{"value":1,"tolerance":-1}`, err: "negative"},
	)
}

func TestList(t *testing.T) {
	check(t, List,
		row{output: `[{"b":2,"a":1.0},"x"]`, expected: `["x",{"a":1,"b":2}]`, want: 1},
		row{output: `["a","a","a"]`, expected: `["a","b"]`, want: 0.4, reason: `missing "b"; unexpected "a"; unexpected "a"`},
		row{output: `["A"]`, config: `{"values":["a"],"ignore_case":true}`, want: 1},
		row{output: `[]`, expected: `["a"]`},
		row{output: `[]`, expected: `[]`, want: 1},
		row{output: `null`, expected: `[]`, reason: "not a list"},
		row{output: `[]`, expected: `"a"`, err: "make it a list"},
	)
}

func TestCitations(t *testing.T) {
	const input = `{"question":"Who built the old bridge?","docs":["The bridge fell in 1907.\nIt was rebuilt","twice by the city. 橋は再建された"]}`
	const docs = `{"source":"docs"}`
	check(t, Citations,
		row{input: input, output: jsonString(`It "fell": “the bridge FELL in 1907”, 「橋は再建」`), config: docs, want: 1},
		row{input: input, output: `{"claims":[{"quote":"It was rebuilt"},{"quote":"it was never rebuilt"}]}`, want: 0.5, reason: "never"},
		row{input: input, output: `["the bridge fell","bridge fell in","fell in 1907","made up text"]`, want: 0.5},
		row{input: input, output: `{"refs":["twice by the city"]}`, config: `{"field":"refs"}`, want: 1},
		row{input: input, output: `["was rebuilt twice"]`, reason: "not in the source"},
		row{input: input, output: `["he bridge fel"]`, reason: "not in the source"},
		row{input: input, output: `["the old bridge"]`, config: docs, reason: "not in the source"},
		row{input: input, output: `["the",""]`, reason: "under 3 words"},
		row{input: input, output: `[""]`, config: `{"min_words":0}`},
		row{input: input, output: `"no quotes"`, reason: "no quotation"},
		row{input: input, config: `{"source":"text"}`, err: "the input has no text"},
	)
}
