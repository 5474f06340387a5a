package config

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/contract"
)

// folder writes pairs of name and content to a new folder.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// withTool is a file whose tool "t" has these lines, from line 4 on.
func withTool(lines string) string {
	return "tools:\n  t:\n    source: t.go\n    " + strings.ReplaceAll(lines, "\n", "\n    ") + "\n"
}

func mustLoad(t *testing.T, text string, files ...string) *Project {
	t.Helper()
	p, err := Load(folder(t, append(files, FileName, text)...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func assertEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

const everyKey = `tools:
  address:
    description: Split a US address into its parts
    source: tools\address.js
    export: parse
    input_schema: {type: object, required: [text], properties: {text: {type: string}}}
    output_schema: schemas/address.json
    allow:
      http: [API.example.com, "127.0.0.1:8080"]
      secrets: [{host: api.example.com, header: X-Key, prefix: Token, file: key.txt}]
      read: {/data/: ./data}
      write: {/out: ./out}
      state: true
    limits: {timeout: 1m 30s, memory: 64 mib, output: 1MB, fuel: 1e9, output_tokens: 0, requests: 1, response: 2, write: 3, files: 4, state: 5}
    engine: Wasmtime
    isolation: process
    snapshot: true
    config: {zip: 01234, gap: " "}
    corpus: corpus/address.jsonl
    scorers:
      - {use: Fields, weight: 2}
      - {name: postcode, export: zip, use: scorers/zip.js, config: {strict: true}, allow: {state: yes}, limits: {fuel: 1_000}}
      - scorers/city.go
    tool: get
    args: [-n, 01]
    uncertain: {above: 0.2}
    min_confidence: 0.5
    unrecorded: read
    guards: []
    critics:
    promote:
      score_threshold: 0.88
      shadow: {calls: 20, window: 5m}
      approval: architectural
sandbox: {strict: true, memory: 1GiB, proxy: "http://127.0.0.1:3128", ca_file: ca.pem}
`

func TestEveryKey(t *testing.T) {
	p := mustLoad(t, everyKey, "schemas/address.json", "\ufeff{\r\n\t\"title\": \"\\ud83d\\ude00\"\r\n}")
	in := func(name string) string { return filepath.Join(p.Dir, name) }
	fields, _ := builtin.Scorer("fields")
	assertEqual(t, p.File, in(FileName))
	assertEqual(t, p.Sandbox, Sandbox{true, 1 << 30, &url.URL{Scheme: "http", Host: "127.0.0.1:3128"}, in("ca.pem")})
	assertEqual(t, p.Inputs(), []string{p.File, in("schemas/address.json"), in("ca.pem"), in("tools/address.js"), in("scorers/zip.js"), in("scorers/city.go")})
	assertEqual(t, p.Tools["address"], &Tool{
		Name: "address", Source: in("tools/address.js"), Corpus: in("corpus/address.jsonl"), Export: "parse",
		Contract: contract.Contract{
			Description:  "Split a US address into its parts",
			InputSchema:  []byte(`{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}`),
			OutputSchema: []byte(`{"title":"\ud83d\ude00"}`),
		},
		Allow: Allow{
			HTTP: []string{"API.example.com", "127.0.0.1:8080"}, State: true,
			Secrets: []Secret{{Host: "api.example.com", Header: "X-Key", Prefix: "Token", File: in("key.txt")}},
			Read:    map[string]string{"/data": in("data")}, Write: map[string]string{"/out": in("out")},
		},
		Limits:    host.Limits{Timeout: 90 * time.Second, Memory: 64 << 20, Output: 1e6, Fuel: 1e9, Requests: 1, Response: 2, Write: 3, Files: 4, State: 5},
		Placement: Placement{host.Wasmtime, host.Process, true},
		Config:    map[string]string{"zip": "01234", "gap": " "},
		Scorers: []Scorer{
			{Use: "fields", Name: "fields", Export: fields.Export, Builtin: true, Weight: 2, Tier: 1},
			{
				Use: in("scorers/zip.js"), Name: "postcode", Export: "zip", NamesExport: true, Weight: 1, Tier: 1,
				Config: []byte(`{"strict":true}`), Allow: Allow{State: true}, Limits: host.Limits{Fuel: 1000},
			},
			{Use: in("scorers/city.go"), Name: "city", Export: "score", Weight: 1, Tier: 1},
		},
		Promote:  Promote{ScoreThreshold: 0.88, Shadow: shadowFor(20, 5*time.Minute), Approval: ApprovalArchitectural, MaxCost: 2},
		Declared: Declared{true, true, true, true}, Inner: "get", Args: []string{"-n", "01"},
		Uncertain: Uncertain{0.2, 1}, MinConfidence: 0.5, Unrecorded: Read,
	})
}

func TestDefaults(t *testing.T) {
	p := mustLoad(t, "---\n"+withTool("allow:\nlimits:\npromote:")+"---\n")
	assertEqual(t, p.Tools["t"], &Tool{
		Name: "t", Source: filepath.Join(p.Dir, "t.go"), Export: "invoke",
		Contract:  contract.Contract{InputSchema: []byte(`{"type":"object"}`)},
		Promote:   Promote{Shadow: shadowFor(200, time.Hour), Approval: ApprovalAlways, MaxCost: 2},
		Uncertain: Uncertain{0, 1}, MinConfidence: 0.75,
	})
}

func TestAnchorsAndMerges(t *testing.T) {
	p := mustLoad(t, `tools:
  a: &a {source: a.go, description: first, limits: &small {fuel: 1}}
  b: &b {source: b.go, description: second, export: run, limits: *small}
  c: {source: c.go, <<: [*a, *b]}
`)
	c := p.Tools["c"]
	assertEqual(t, p.Tools["b"].Limits.Fuel, int64(1))
	assertEqual(t, []string{filepath.Base(c.Source), c.Contract.Description, c.Export}, []string{"c.go", "first", "run"})
}

func TestScorerConfig(t *testing.T) {
	for text, want := range map[string]string{
		"scorers: json_schema\noutput_schema: {type: array}":                       `{"schema":{"type":"array"}}`,
		"scorers: [{use: json_schema, config: {schema: s.yaml, a: 1}}]":            `{"a":1,"schema":{"type":"string"}}`,
		"output_schema: s.yaml\nscorers: {use: json_schema, config: {schema: {}}}": `{"schema":{}}`,

		"scorers: [{use: s.go, config: {1: [no, True, ~, '5', 2024-01-02]}}]":                 `{"1":["no",true,null,"5","2024-01-02"]}`,
		"scorers: [{use: s.go, config: {n: [.5, 0xff, 1_000, 123456789012345678901234567]}}]": `{"n":[0.5,255,1000,123456789012345678901234567]}`,
	} {
		assertEqual(t, string(mustLoad(t, withTool(text), "s.yaml", "type: string").Tools["t"].Scorers[0].Config), want)
	}
}

func TestToolByName(t *testing.T) {
	p := mustLoad(t, "tools: {zip: {source: z.go}, address: {source: a.go}}")
	assertEqual(t, p.Names(), []string{"address", "zip"})
	tool, _ := p.Tool("zip")
	assertEqual(t, tool.Name, "zip")
	_, err := p.Tool("addrezs")
	assertEqual(t, fmt.Sprint(err), `no tool "addrezs" in airlock.yaml (did you mean "address"?)`)
}

func TestNoProject(t *testing.T) {
	for file, want := range map[string]string{"other": `run "airlock init"`, "airlock.yml": "airlock.yml: rename it"} {
		if _, err := Load(folder(t, file, "")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %s: %v", file, err)
		}
	}
}
