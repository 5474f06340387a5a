package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// builtIns has each built-in scorer with the rest of its entry, and what it
// must give the two cases of builtInCases.
var builtIns = []struct {
	name, entry string
	want        [2]float64
}{
	{"exact", "", [2]float64{1, 0}},
	{"contains", "path: text, config: {value: CAT, ignore_case: true}", [2]float64{1, 0}},
	{"starts_with", "path: text, config: {values: [I, We]}", [2]float64{0, 1}},
	{"regex", `path: text, config: {value: '^the \w+'}`, [2]float64{1, 0}},
	{"levenshtein", "path: n", [2]float64{1, 0.5}},
	{"token_f1", "path: text", [2]float64{1, 4.0 / 7}},
	{"rouge", "path: text, config: {n: L}", [2]float64{1, 0.5}},
	{"bleu", "path: text, config: {n: 1}", [2]float64{1, 0.5}},
	{"word_count", "config: {min: 8, max: 8}", [2]float64{1, 1}},
	{"is_json", "path: text", [2]float64{0, 0}},
	{"contains_json", "", [2]float64{1, 1}},
	{"json_schema", "config: {schema: {properties: {n: {minimum: 20}}}}", [2]float64{1, 0}},
	{"fields", "config: {fields: {n: {weight: 3, tolerance: 10}}}", [2]float64{1, 0.6}},
	{"number", "path: n", [2]float64{1, 0.5}},
	{"list", "path: quotes", [2]float64{1, 0}},
	{"citations", "path: quotes, config: {source: text}", [2]float64{1, 0}},
	{"steps", "config: {values: [echo, check]}", [2]float64{0.5, 0.5}},
	{"tool_calls", "config: {values: [geo]}", [2]float64{0, 0}},
	{"claims", "", [2]float64{1, 0}},
	{"ceiling", "config: {fuel: 1000000, tokens: 0}", [2]float64{1, 1}},
	{"judge", "config: {rubric: Is kind}, allow: {models: [m]}", [2]float64{0.25, 0.25}},
	{"factuality", "allow: {models: [m]}", [2]float64{0.5, 0.5}},
	{"similarity", "allow: {models: [m]}", [2]float64{0.8, 0.8}},
	{"validator", `config: {url: "http://SERVER/check?n={{output.n}}"}, allow: {http: ["SERVER"]}`, [2]float64{1, 0}},
}

const builtInCases = `{"id":"good","input":{"text":"the cat sat down","n":20,"quotes":["cat sat down"]},"expected":LABEL}
{"id":"bad","input":{"text":"I sent sat down","n":10,"quotes":["a lie here"]},"expected":LABEL}
`

// scriptedServer stands in for a model and for a validator.
func scriptedServer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch r.URL.Path {
	case "/check":
		fmt.Fprintf(w, `{"valid":%v}`, r.FormValue("n") == "20")
	case "/v1/embeddings":
		fmt.Fprint(w, `{"data":[{"index":0,"embedding":[1,0]},{"index":1,"embedding":[4,3]}],"usage":{"prompt_tokens":1}}`)
	default:
		verdict := `"reason":"scripted","score":0.25`
		if strings.Contains(string(body), `\"facts\"`) {
			verdict = `"reason":"scripted","facts":"fewer"`
		} else if strings.Contains(string(body), `\"missing\"`) {
			verdict = `"missing":["title"],"wrong":[],"confidence":0.9`
		}
		token := regexp.MustCompile(`token\W+([0-9a-f]{16})`).FindSubmatch(body)[1]
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}],"usage":{"prompt_tokens":1,"completion_tokens":1}}`,
			`{"token":"`+string(token)+`",`+verdict+`}`)
	}
}

// builtInProject has a tool that reports one step and echoes its input.
func builtInProject(t *testing.T, server string) (dir string) {
	config := `models: {m: {api: openai, url: "http://SERVER/v1", model: scripted}}
tools:
  echo:
    description: Echo
    source: echo.wasm
    input_schema: {type: object}
    corpus: cases.jsonl
    critics: [{use: rules, config: {source: text}}, {use: model, allow: {models: [m]}}]
    scorers:
`
	for _, s := range builtIns {
		config += "      - {use: " + s.name + ", " + s.entry + "}\n"
	}
	echo := plugin(t, `(import "airlock:host/v1" "step" (func $step (param i64 i64)))
  (import "extism:host/env" "input_offset" (func $at (result i64)))
  (import "extism:host/env" "input_length" (func $length (result i64)))`, `(data (i32.const 0) "echo1")
  (func (export "invoke")
    (call $step (call $block (i32.const 0) (i32.const 4)) (call $block (i32.const 4) (i32.const 1)))
    (call $output_set (call $at) (call $length)))`)
	dir = t.TempDir()
	for name, text := range map[string]string{
		"airlock.yaml": strings.ReplaceAll(config, "SERVER", server),
		"cases.jsonl":  strings.ReplaceAll(builtInCases, "LABEL", `{"text":"the cat sat down","n":20,"quotes":["cat sat down"]}`),
		"echo.wasm":    string(echo),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestEveryBuiltInRunsInTheSandbox(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(scriptedServer))
	defer server.Close()
	cmd := airlock(t, "eval", "echo", "--json", "--critique", "--split", "all", "-C", builtInProject(t, server.Listener.Addr().String()))
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	var report struct {
		Results []struct {
			Scores []struct {
				Score  float64
				Reason string
			}
			Critiques json.RawMessage
		}
	}
	if err != nil || json.Unmarshal(out, &report) != nil || len(report.Results) != 2 {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, result := range report.Results {
		for j, s := range builtIns {
			if got := result.Scores[j]; math.Abs(got.Score-s.want[i]) > 1e-9 {
				t.Errorf("%s, case %d: got %+v, want %v", s.name, i, got, s.want[i])
			}
		}
	}
	for _, finding := range []string{"the source does not support", `"title"`} {
		if critiques := string(report.Results[1].Critiques); !strings.Contains(critiques, finding) {
			t.Errorf("the critiques lack %s: %s", finding, critiques)
		}
	}
}
