package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func parse(lines ...string) (*Corpus, error) {
	return read("c.jsonl", strings.Join(lines, "\n"), nil)
}

func read(name, content string, opts *Options) (*Corpus, error) {
	return faultless(survey(name, &counted{r: strings.NewReader(content), size: int64(len(content))}, opts))
}

func mustParse(t interface{ Fatal(...any) }, lines ...string) *Corpus {
	c, err := parse(lines...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCases(t *testing.T) {
	got := mustParse(t,
		`{"id": "a", "input": {"z": 1.0, "a": "x y"}, "expected": [1, 2], "group": "g", "tags": ["t", "s", "t"], "split": " Hidden"}`,
		``,
		`{"ID": 7.0, "Input": 1, "EXPECTED": null, "group": 12, "tags": "one", "pinned": "TRUE", "notes": 1, "source": 2, "idx": 3}`,
		`{"id": 1234567890123456789012345, "input": 2, "group": "h", "tags": null, "split": "DEV", "pinned": null}`,
	).Cases
	want := []Case{
		{ID: "a", Input: []byte(`{"z":1.0,"a":"x y"}`), Expected: []byte(`[1,2]`), Group: "g", Tags: []string{"s", "t"}, Split: Hidden, Line: 1},
		{ID: "7", Input: []byte(`1`), Expected: []byte(`null`), Group: "12", Tags: []string{"one"}, Split: Dev, Pinned: true, Line: 3},
		{ID: "1234567890123456789012345", Input: []byte(`2`), Group: "h", Split: Dev, Line: 4},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func TestErrors(t *testing.T) {
	for _, tt := range [][2]string{
		{" \n\n", "1: there are no cases"},
		{`{"id":"a"}`, `1: the case has no "input"`},
		{`{"input":null}`, `1: "input" is null`},
		{`{"inputs":1}`, `1: unknown key "inputs" (did you mean "input"?)`},
		{`{"input":1,"expcted":1}`, `1: unknown key "expcted" (did you mean "expected"?)`},
		{`{"input":1,"pin":true}`, `1: unknown key "pin" (did you mean "pinned"?)`},
		{`{"input":1,"Input":2}`, `1: duplicate key "Input"`},
		{`{"input":1,"expected":{"a":1,"a":2}}`, `1: "expected": duplicate key "a"`},
		{`{"input":1,"id":[]}`, `1: "id" must be text or a number`},
		{`{"input":1,"tags":[[]]}`, `1: "tags" must be one tag or a list`},
		{`{"input":1,"split":"test"}`, `1: "split" must be "dev" or "hidden", not "test"`},
		{`{"input":1,"pinned":2}`, `1: "pinned" must be true or false`},
		{`{"input":1,"pinned":true,"split":"hidden"}`, `1: a pinned case is always dev`},
		{"{\"id\":1,\"input\":1}\n\n{\"id\":\"1\",\"input\":2}", `3: duplicate id "1", first used on line 1`},
		{"{}\n{\"input\":1}\n{}", "1: the case has no \"input\": put the tool's arguments under that key\nc.jsonl:3: "},
		{`{"input":"é" 1}`, "1: invalid JSON: invalid character '1' after object key:value pair (column 14)"},
		{`{"input":1, }`, "1: JSON allows no comma before a closing bracket"},
		{`{"input":-Infinity}`, "1: JSON has no Infinity"},
		{"```jsonl", "1: this is a Markdown code fence"},
		{"{\"input\":1}\n[\n{\"input\":1}\n]", "2: this is a JSON array"},
		{"{\"input\":1}\n{\n  \"input\": 1\n}", "2: this is pretty-printed JSON"},
		{`{"input":1},`, "1: the line ends with a comma"},
		{`{'input':1}`, "1: JSON needs straight double quotes"},
		{"id,input,expected\n", "1: this looks like CSV"},
		{"- input: 1\n", "1: this looks like YAML"},
		{"42", "1: this is not a JSON object"},
		{"\x1f\x8b\x08", " the compressed data is damaged or cut short"},
		{"{\"input\":1}\n{\"input\":\"\xe9\"}", "2: the line is not valid UTF-8"},
		{`{"input":` + strings.Repeat("[", 300), "1: JSON nesting is over the limit of 256"},
		{`{"input":"` + strings.Repeat("x", 16<<20) + `"}`, "1: the line is over the limit of 16 MiB"},
	} {
		if _, err := parse(tt[0]); !strings.HasPrefix(fmt.Sprint(err), "c.jsonl:"+tt[1]) {
			t.Errorf("%.60q:\n got %v\nwant c.jsonl:%s", tt[0], err, tt[1])
		}
	}
}

func TestHashFollowsMeaning(t *testing.T) {
	const first, second = `{"id":"a","input":{"x":1,"y":2},"expected":1,"tags":["s","t"]}`, `{"input":2}`
	respelt := mustParse(t, "\ufeff"+second+"\r", "", `{"TAGS":["t","s"], "expected":1.0, "input":{"y":2,"x":1}, "id":"a", "notes":""}`)
	if respelt.Hash != mustParse(t, first, second).Hash {
		t.Error("the hash changed with spelling")
	}
	seen := map[string]string{}
	for _, lines := range []string{
		`{"input":1}`, `{"input":2}`, "{\"input\":1}\n{\"input\":1}", `{"input":1,"id":"a"}`,
		`{"input":1,"expected":null}`, `{"input":1,"expected":1}`, `{"input":1,"group":"g"}`,
		`{"input":1,"tags":"ab"}`, `{"input":1,"tags":["a","b"]}`,
		`{"input":3,"split":"dev"}`, `{"input":3,"split":"hidden"}`, `{"input":3,"pinned":true}`,
	} {
		hash := mustParse(t, lines).Hash
		if other, ok := seen[hash]; ok {
			t.Errorf("%s and %s have one hash", other, lines)
		}
		seen[hash] = lines
	}
}

func TestMissingFile(t *testing.T) {
	_, err := Load(filepath.Join(t.TempDir(), "none.jsonl"), nil)
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "none.jsonl") {
		t.Errorf("got %v", err)
	}
}

func TestRealAddresses(t *testing.T) {
	c, err := Load("../../../../shared/data/us-addresses.jsonl", nil)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the labelled addresses are not part of the repository, and are not in ../shared/data")
	} else if err != nil {
		t.Fatal(err)
	}
	if dev, hidden := len(c.Only(Dev)), len(c.Only(Hidden)); dev != 685 || hidden != 661 {
		t.Errorf("got %d dev and %d hidden cases", dev, hidden)
	}
}

// The hash is the one that these lines had before the other formats came, when
// "recorded", "assert", "added" and "output" were extra keys like any other.
func TestOlderJSONLLoadsTheSame(t *testing.T) {
	for _, name := range []string{"c.jsonl", "c.json", "c.yaml", "c.csv", "c.gz", "c"} {
		c, err := read(name, older, nil)
		if err != nil || c.Hash != "b86790e3991b7d84202f1a4973f9c8f75e7a518467d385ade92d58f2c5246efb" || c.Recorded || len(c.Notes) != 4 {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

const older = `
{"examples": [{"input": 0}], "input": {"b": [1.0, "\u00e9"], "a": {"y": -0, "x": 10}}, "expected": "x", "recorded": "2024", "added": "last week"}
{"id": 7, "input": {}, "assert": [{"type": "equals"}], "output": {"a": 1, "a": 2}, "recordings": 1, "add": 1, "tags": ["b", "a"], "group": "g", "pinned": true}
`
