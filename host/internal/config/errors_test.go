package config

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// assertFaults wants exactly these faults, each given by how its line starts.
func assertFaults(t *testing.T, err error, want ...string) {
	t.Helper()
	got := strings.Split(fmt.Sprint(err), "\n")
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = strings.HasPrefix(got[i], want[i])
	}
	if !ok {
		t.Errorf("\n got %v\nwant %s", err, strings.Join(want, "\n"))
	}
}

func TestToolErrors(t *testing.T) {
	for _, tt := range [][2]string{
		{"corpus: c\nscorer: [exact]", `5: unknown key "scorer" (did you mean "scorers"?)`},
		{"promote: {threshold: 1}", `4: unknown key "threshold" (choose from approval, canary, max_cost, score_threshold, shadow)`},
		{"source: again.go", `4: duplicate key "source", first used on line 3`},
		{"corpus: c", `4: tool "t" has a corpus but nothing to score it with: add "scorers: [exact]"`},
		{"description: [a]", `4: "description" must be text, not a list`},
		{"export:", `4: "export" is empty`},
		{`export: "a\e[2J"`, `4: "export" must be one line of printable text`},
		{"guards: [exact]", `4: exact compares a result with a label, which no live call has`},
		{"limits: {output_tokens: -1}", `4: "output_tokens" must be a whole number from 1`},
		{"limits: 10s", `4: "limits" must be a mapping`},
		{"limits: {timeout: 10}", `4: "timeout" needs a unit: write 10s for seconds`},
		{"limits: {timeout: 0s}", `4: "timeout" must be longer than zero`},
		{"limits: {timeout: -1s}", `4: "timeout" must be a duration`},
		{"limits: {memory: 256}", `4: "memory" must be at least 64KiB, with a unit`},
		{"limits: {memory: 4GiB}", `4: "memory" must be at most 4GiB less 64KiB`},
		{"limits: {output: lots}", `4: "output": "lots" is not a size`},
		{"limits: {fuel: 1.5}", `4: "fuel" must be a whole number`},
		{"limits: {fuel: 1e19}", `4: "fuel" must be a whole number`},
		{"promote: {score_threshold: 88}", `4: "score_threshold" must be a number from 0 to 1, not "88"`},
		{"promote: {score_threshold: .nan}", `4: "score_threshold" must be a number from 0 to 1`},
		{"promote: {approval: never}", `4: "approval" must be "always" or "architectural"`},
		{"promote: {shadow: {}}", `4: "shadow" needs "calls" or "window"`},
		{"promote: {shadow: {calls: }}", `4: "calls" must be a whole number from 0 to 2147483647, not empty`},
		{"allow: {state: maybe}", `4: "state" must be true or false`},
		{"allow: {http: [yes, true]}", `4: an item of "http" must be a host`},
		{"allow: {http: [ftp://example.com]}", `4: `},
		{"allow: {http: [a.example], secrets: [{host: a.example}]}", `4: a secret needs a "host", and either "env" or "file"`},
		{"allow: {http: [a.example], secrets: [{host: a.example, value: hunter22}]}", `4: unknown key "value"`},
		{"allow: {secrets: [{host: a.example, env: KEY}]}", `4: `},
		{"engine: v8", `4: "engine" must be wazero or wasmtime`},
		{"engine: wasmtime\nisolation: inline", `5: wasmtime runs only in a worker`},
		{"allow: {read: {./data: /data}}", `4: the guest path "./data" must start with "/"`},
		{"allow:\n  read: {/a: x}\n  write: {/a/: y}", `6: the guest path "/a" is already mounted on line 5`},
		{"scorers: [feilds]", `4: unknown scorer "feilds" (did you mean "fields"?)`},
		{"scorers: [fields.]", `4: unknown scorer "fields." (did you mean "fields"?)`},
		{"export:\u00a0a\ncorpus: c", `4: invalid YAML: could not find expected ':': replace the no-break spaces`},
		{"scorers: [{weight: 1}]", `4: the scorer has no "use"`},
		{"scorers:\n- exact\n- my/exact.go", `6: the scorer on line 5 is also named "exact"`},
		{"scorers: [{use: exact, weight: -1}]", `4: "weight" must be a number from 0 to 1000000`},
		{"scorers: [{use: exact, weight: 0}]", `4: every scorer has weight 0`},
		{"scorers: [json_schema]", `4: json_schema needs a schema`},
		{"scorers: [{use: s.go, config: {zip: 02134}}]", `4: "02134" could be text, decimal or octal`},
		{"scorers: [{use: s.go, config: {n: .inf}}]", `4: ".inf" is not a number that JSON can hold`},
		{"input_schema: {type: string}", `4: "input_schema" must have "type: object"`},
		{"input_schema: {properties: {}}", `4: "input_schema" must have "type: object"`},
		{"input_schema:\n  type: object\n  required: text", `6: invalid JSON Schema: $.required: got string, want array`},
		{"output_schema: {$ref: other.json}", `4: invalid JSON Schema: it refers to "other.json"`},
		{"output_schema: none.json", `4: cannot read the schema none.json: `},
		{"output_schema: !include s.json", `4: the YAML tag "!include" is not supported`},
		{"<<: 1", `4: "<<" must be a mapping`},
		{"description: a: b", `4: invalid YAML: mapping values are not allowed`},
		{"export: a\nlimits: *none\ncorpus: c", `5: invalid YAML: unknown anchor 'none'`},
		{"limits:\n    fuel: 1\n  memory: 1GiB\nexport: a", `6: invalid YAML: did not find expected key: check the indentation`},
		{"limits: &self {a: *self}", `4: nesting is over the limit of 256 levels: does an alias contain itself?`},
		{"limits: " + strings.Repeat("[", 254) + strings.Repeat("]", 254), `4: nesting is over the limit of 256`},
		{"limits: " + strings.Repeat("[", 20000), `4: nesting is over the limit of 256`},
	} {
		_, err := Load(folder(t, FileName, withTool(tt[0])))
		assertFaults(t, err, "airlock.yaml:"+tt[1])
	}
}

func TestFileErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]"
	for i := range 60 {
		bomb += fmt.Sprintf("\na%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i)
	}
	for _, tt := range [][2]string{
		{"", "1: there are no tools"},
		{"# note\ntools: {}", "2: there are no tools"},
		{"Tools: {}", `1: unknown key "Tools" (did you mean "tools"?)`},
		{"```yaml\ntools:", "1: this is a Markdown code fence"},
		{"- a", "1: the file must be a mapping"},
		{"tools:\n  t:\n    description: d", `2: tool "t" has no "source"`},
		{"tools:\n  my tool: {source: t.go}", `2: "my tool" cannot name an MCP tool`},
		{"tools:\n  t:\n\tsource: t.go", "3: this line is indented with a tab"},
		{"tools:\n  t:\n    source: t.go\n\texport: a", "4: this line is indented with a tab"},
		{"tools: {}\n---\ntools: {}", "3: invalid YAML: this is a second document"},
		{"tools:\n  # caf\xe9", "2: the line is not valid UTF-8"},
		{bomb, "1: aliases expand to over the limit of 4 MiB"},
	} {
		_, err := Load(folder(t, FileName, tt[0]))
		assertFaults(t, err, "airlock.yaml:"+tt[1])
	}
}

func TestSeveralErrorsAtOnce(t *testing.T) {
	_, err := Load(folder(t,
		FileName, withTool("scorers: [exakt]\nlimits: {timeout: 5}\ninput_schema: in.json\noutput_schema: out.json"),
		"in.json", "{\n\"type\": \"object\",\n}",
		"out.json", "{\n\"type\": \"object\",\n\"minProperties\": -1\n}",
	))
	assertFaults(t, err, "airlock.yaml:4: unknown scorer", `airlock.yaml:5: "timeout"`, "in.json:3: invalid JSON", "out.json:3: invalid JSON Schema")
}

func FuzzProject(f *testing.F) {
	f.Add(everyKey)
	f.Add(withTool("output_schema: &s {enum: [1, .5, a]}\nscorers: [{use: json_schema, config: {<<: *s}}]"))
	located := regexp.MustCompile(`^(airlock\.yaml:[1-9]\d*: |and more)[^\x1b]*$`)
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := textfile.Read(FileName, strings.NewReader(saved), maxFileMiB)
		if err != nil {
			return
		}
		l := &loader{dir: "project", open: func(string) (*os.File, error) { return nil, fs.ErrNotExist }}
		p, err := l.project(text)
		if err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				if !located.MatchString(line) {
					t.Fatalf("bad message %q", err)
				}
			}
			return
		}
		for _, tool := range p.Tools {
			if tool.Source == "" || jsonx.Check(tool.Contract.InputSchema) != nil {
				t.Fatalf("bad tool %+v", tool)
			}
			for _, s := range tool.Scorers {
				if s.Name == "" || s.Export == "" || s.Config != nil && jsonx.Check(s.Config) != nil {
					t.Fatalf("bad scorer %+v", s)
				}
			}
		}
	})
}
