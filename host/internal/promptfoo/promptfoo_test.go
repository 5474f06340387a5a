package promptfoo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/corpus"
)

// imported writes pairs of a name and its text to a folder, and imports the
// first. Whatever comes of that must load as a corpus.
func imported(t *testing.T, files ...string) (*Suite, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "suite")
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for i := 0; i < len(files); i += 2 {
		write(files[i], files[i+1])
	}
	_ = os.Symlink(write("../outside.txt", "private"), filepath.Join(dir, "link.txt")) // where links need a privilege, it is missing instead
	s, err := Import(filepath.Join(dir, files[0]))
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
	}
	if c, err := corpus.Load(write("../out.jsonl", string(s.Corpus)), nil); err != nil || len(c.Cases) != s.Cases {
		t.Fatalf("%v, loading %s", err, s.Corpus)
	}
	return s, nil
}

// want compares the corpus, and the start of each loss.
func want(t *testing.T, files []string, cases string, losses ...string) *Suite {
	t.Helper()
	s, err := imported(t, files...)
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.TrimSpace(string(s.Corpus)); got != strings.TrimSpace(cases) {
		t.Errorf("got\n%s\nwant%s", got, cases)
	}
	for i, loss := range s.Losses {
		if got := fmt.Sprintf("%s:%d: %s", filepath.Base(loss.File), loss.Line, loss.Message); i >= len(losses) || !strings.HasPrefix(got, losses[i]) {
			t.Errorf("loss %d is %s", i, got)
		}
	}
	if len(s.Losses) < len(losses) {
		t.Errorf("got losses %v, want %q", s.Losses, losses)
	}
	return s
}

func TestConfig(t *testing.T) {
	s := want(t, []string{"c.yaml", `prompts: [hi]
env: {KEY: secret}
defaultTest:
  vars: {lang: en, zip: 01234}
  assert: [{$ref: "#/assertionTemplates/short"}]
tests:
  - description: greet
    vars: {lang: [fr, de], text: "in {{ lang }}"}
    metadata: {category: basic, owner: 7}
    threshold: 0.5
    assert:
      - {type: not-icontains, value: "{{lang}}!", weight: 2}
      - {type: python, value: "True"}
  - vars: {lang: [1, 2], text: "{{ env.HOME }}"}
    options: {disableDefaultAsserts: true}
    assert:
      - type: assert-set
        assert: [{type: llm-rubric, value: Polite, weight: 3}, {type: is-json}]
scenarios:
  - config: [{vars: {lang: es}}]
    tests: [{providerOutput: hola}]
assertionTemplates:
  short: {type: word-count, value: {max: 9}}
`}, `
{"id":"greet","input":{"zip":"01234","lang":"fr","text":"in fr"},"tags":["basic"],"assert":[{"use":"word_count","config":{"max":9}},{"use":"contains","config":{"ignore_case":true},"expected":"fr!","negate":true,"weight":2}],"metadata":{"category":"basic","owner":7}}
{"id":"greet (2)","input":{"zip":"01234","lang":"de","text":"in de"},"tags":["basic"],"assert":[{"use":"word_count","config":{"max":9}},{"use":"contains","config":{"ignore_case":true},"expected":"de!","negate":true,"weight":2}],"metadata":{"category":"basic","owner":7}}
{"input":{"zip":"01234","lang":[1,2],"text":"{{ env.HOME }}"},"assert":[{"use":"judge","config":{"model":"judge","rubric":"Polite"},"weight":0.75},{"use":"is_json","weight":0.25}]}
{"input":{"zip":"01234","lang":"es"},"output":"hola","assert":[{"use":"word_count","config":{"max":9}}]}`,
		`c.yaml:1: "prompts" is left out`, `c.yaml:2: "env" is left out`, `c.yaml:10: "threshold" is left out`,
		`c.yaml:13: the "python" assertion is left out`, `c.yaml:14: the var "text" keeps its template`)
	if !strings.Contains(s.Scorers(), "allow: {models: [judge]}") {
		t.Errorf("got %s", s.Scorers())
	}
}

func TestReferences(t *testing.T) {
	want(t, []string{"c.yaml", `defaultTest: file://defaults.yaml
tests:
  - file://more/*.json*
  - more/rows.csv
  - file://../outside.txt
  - file://make.py:tests
  - https://example.test/sheet
  - vars: {text: file://link.txt}
  - file://missing.yaml`,
		"defaults.yaml", "assert: [{type: is-json, value: file://schema.yaml}]",
		"schema.yaml", "type: object",
		"more/a.json", `[{"vars": {"text": "\ud83d\ude00"}},` + "\n" + `{"vars": "near.yaml", "repeat": 2}]`,
		"more/near.yaml", "text: file://doc.txt",
		"doc.txt", "from a file\n",
		"more/b.jsonl", "\n" + `{"vars": {"n": 1.50}}`,
		"more/rows.csv", "text\nrow",
	}, strings.ReplaceAll(`
{"input":{"text":"😀"},A
{"input":{"text":"from a file"},A
{"input":{"n":1.50},A
{"input":{"text":"row"},A`, "A", `"assert":[{"use":"is_json","config":{"schema":{"type":"object"}}}]}`),
		`c.yaml:5: "file://../outside.txt" is left out: it is outside`, `c.yaml:6: "file://make.py:tests" is left out: it is code`,
		`c.yaml:7: "https://example.test/sheet" is left out: it is not a local file`, `c.yaml:8: `, `c.yaml:8: the test is left out`,
		`c.yaml:9: "file://missing.yaml" is left out: there is no such file`, `a.json:2: "repeat" is left out`)
}

func TestTable(t *testing.T) {
	want(t, []string{"t.csv", `zip;__expected1;__expected2;__description;__metadata:tags[];__config:__expected2:threshold;__prefix
01234;Note: hi;similar(0.5): x;first;a\,b, c;0,9;p
;"contains-any: ""a, b"", c";grade: Kind;;;;
2;javascript: true;;;;;`}, `
{"id":"first","input":{"zip":"01234"},"tags":["a,b","c"],"assert":[{"use":"exact","expected":"Note: hi"},{"use":"similarity","config":{"model":"embedder","threshold":0.9},"expected":["x"]}],"metadata":{"tags":["a,b","c"]}}
{"input":{"zip":""},"assert":[{"use":"contains","config":{"match":"any"},"expected":["a, b","c"]},{"use":"judge","config":{"model":"judge","rubric":"Kind"}}]}
{"input":{"zip":"2"}}`,
		`t.csv:1: "prefix" is left out`, `t.csv:4: the "javascript" assertion is left out`, "t.csv:4: the case has no assertion")
}

func TestAssertions(t *testing.T) {
	for written, want := range map[string]string{
		`equals, value: 4.5`:                             `{"use":"regex","expected":"^4\\.5$"}`,
		`equals, value: '{"a": 1}'`:                      `{"use":"exact","expected":{"a":1}}`,
		`starts-with, value: 12`:                         `{"use":"starts_with","expected":"12"}`,
		`contains-json, value: "type: array"`:            `{"use":"contains_json","config":{"schema":{"type":"array"}}}`,
		`rouge-l, value: a`:                              `{"use":"rouge","config":{"n":"L","threshold":0.75},"expected":["a"]}`,
		`latency, threshold: 250`:                        `{"use":"ceiling","config":{"latency":"250ms"}}`,
		`word-count, value: 3`:                           `{"use":"word_count","config":{"max":3,"min":3}}`,
		`levenshtein, value: abcd, threshold: 1`:         `"threshold":0.749999999`,
		`regex, value: "(?=a)"`:                          "no lookaround",
		`contains, value: "{{ a | upper }}"`:             "its value is a template",
		`contains, value: a, transform: output.a`:        "its transform is code",
		`contains, value: a, weight: 0`:                  "a weight must be above 0",
		`contaims, value: a`:                             `(did you mean "contains"?)`,
		`contains`:                                       `its "value" must be some text`,
		`similar, value: a, threshold: 80`:               "its threshold must be from 0 to 1",
		`equals, value: file://missing.txt`:              "its value must be one file",
		`factuality, value: a, rubricPrompt: "Be harsh"`: `"rubricPrompt" is left out`,
	} {
		s, err := imported(t, "t.yaml", "- assert: [{type: "+written+"}]")
		if err != nil || !strings.Contains(fmt.Sprint(string(s.Corpus), s.Losses), want) {
			t.Errorf("%s: got %+v, %v; want %s", written, s, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, tt := range [][3]string{
		{"t.yaml", "prompts: [a]", "t.yaml:1: there are no tests to import"},
		{"t.yaml", "- vars: {a: 1}\n  asert: []", `t.yaml:2: unknown key "asert" (did you mean "assert"?)`},
		{"t.yaml", "- vars: {a: 1}\n- vars: a: b", "t.yaml:2: invalid YAML"},
		{"t.yaml", "- vars: {a: {{b}}}", "t.yaml:1: a key must be text"},
		{"t.yaml", "- file://t.yaml", "t.yaml:1: references go over the limit of 32 levels"},
		{"t.yaml", "- assert: &a [{type: assert-set, assert: *a}]", "t.yaml:1: references go over the limit of 32 levels"},
		{"t.yaml", "- &a [*a]", `t.yaml:1: a test must be a mapping`},
		{"t.json", "[\n{},\n]", "t.json:3: invalid JSON"},
		{"t.txt", "a,__expected\n1,2", "t.txt:1: this is neither a config nor a list of tests"},
		{"t.csv", "a,_expected\n1,2", `t.csv:1: unknown column "_expected"`},
		{"t.csv", "a,__expected\n1,contains-any: a,b", `t.csv:2: cell 3, "b", is under no column name`},
		{"t.csv", "a,__expected\n1", `t.csv:2: the row ends before the column "__expected"`},
		{"t.yaml", "- vars: {a: &a [x, y, z, w], b: *a, c: *a, d: *a, e: *a, f: *a, g: *a, h: *a, i: *a, j: *a}", "t.yaml:1: the test's lists of values combine to over the limit"},
	} {
		if _, err := imported(t, tt[0], tt[1]); !strings.HasPrefix(fmt.Sprint(err), tt[2]) {
			t.Errorf("%q: got %v, want %s", tt[1], err, tt[2])
		}
	}
}

func FuzzImport(f *testing.F) {
	f.Add("tests:\n- vars: {a: [x, y]}\n  assert: [{type: is-json, value: 'a: 1'}, {type: equals, value: '{{a}}'}, {$ref: '#/tests/0'}]", false)
	f.Add(`[{"vars": {"a": null}, "metadata": {"tags": [1]}, "assert": [{"type": "assert-set", "assert": {"type": "bleu", "value": "a"}}]}]`, false)
	f.Add("a,__expected,__metadata:tag[]\n1,\"not-contains-all(1): \"\"a\"\",b\",x", true)
	f.Fuzz(func(t *testing.T, text string, table bool) {
		name := map[bool]string{true: "t.csv", false: "t.yaml"}[table]
		if _, err := imported(t, name, text); err != nil && !strings.Contains(err.Error(), ".txt:") && !strings.HasPrefix(err.Error(), name+":") {
			t.Fatalf("bad message %q", err)
		}
	})
}
