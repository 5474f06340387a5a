package config

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aead.dev/minisign"

	"github.com/airlock/airlock/host/internal/model"
)

const local = "models: {m: {api: openai, url: 'http://localhost:11434', model: small}}\n"

func TestModels(t *testing.T) {
	p := mustLoad(t, withTool("allow: {models: strong, tools: [t]}")+`budget: {cost: $0.50}
models:
  strong: {api: Anthropic, model: big, key: {file: key.txt}, price: {input: 3, output: 15}, max_tokens: 10, timeout: 1s, retries: 0, concurrency: 2}
`, "key.txt", "\ufeffsecret\r\n")
	m := p.Models["strong"]
	assertEqual(t, m.Model, model.Model{
		Name: "strong", API: model.Anthropic, URL: "https://api.anthropic.com/v1", ID: "big",
		Price: model.Price{Input: 3, Output: 15}, MaxTokens: 10, Timeout: time.Second, Concurrency: 2,
	})
	key, err := m.Key()
	assertEqual(t, []any{key, err}, []any{"secret", nil})
	assertEqual(t, p.Private(), []string{filepath.Join(p.Dir, "key.txt")})
	assertEqual(t, p.Budget, model.Usage{Tokens: DefaultBudget.Tokens, Cost: 0.5})
	assertEqual(t, p.Tools["t"].Limits.Timeout, modelTimeout)
	assertEqual(t, p.Callees(p.Tools["t"].Allow), []*Tool{p.Tools["t"]})
}

func TestEndpointSpellings(t *testing.T) {
	for _, path := range []string{"", "/", "/v1", "/v1/", "/v1/chat/completions"} {
		p := mustLoad(t, withTool("")+strings.Replace(local, "11434", "11434"+path, 1))
		assertEqual(t, p.Models["m"].URL, "http://localhost:11434/v1")
	}
}

func TestEvaluationErrors(t *testing.T) {
	for _, tt := range [][2]string{
		{"models: {m: {model: x}}", `1: model "m" has no "api"`},
		{"models: {m: {api: openai, model: x}}", `1: model "m" has neither "key" nor "url"`},
		{"models: {m: {api: openai, model: x, key: {env: K}}}", `1: model "m" has no "price"`},
		{"models: {m: {api: openai, model: x, key: {env: K}, price: {input: 1}}}", `1: "price" needs both`},
		{"models: {m: {api: openai, model: x, url: 'http://localhost', key: sk-secret}}", `1: "key" says where the key is`},
		{"models: {m: {api: openai, model: x, url: 'http://localhost', key: {env: sk-secret}}}", `1: "key" says where the key is`},
		{"models: {m: {api: openai, model: x, url: 'http://a:sk-secret@localhost'}}", `1: "url" must be like`},
		{"rubrics: {r: {scorers: [judge]}}", `1: judge needs`},
		{"rubrics: {r: {scorers: [{use: similarity, allow: {models: m}}]}}", `1: "m" is granted, but airlock.yaml has no "models"`},
		{local + "rubrics: {r: {scorers: [{use: similarity, allow: {models: mm}}]}}", `2: there is no "mm" under "models"`},
		{local + "rubrics: {r: {scorers: [{use: similarity, allow: {models: m}, config: {model: x}}]}}", `2: the model "x" is not granted`},
		{"rubrics: {r: {scorers: [{use: exact, path: 'a[*]'}]}}", `1: "a[*]" is not a path`},
		{"rubrics: {r: {scorers: [exact], critics: [{use: rules, weight: 2}]}}", `1: unknown key "weight"`},
		{"rubrics: {r: {scorers: [exact], critics: [rule]}}", `1: unknown critic "rule" (did you mean "rules"?)`},
		{"rubrics: {r: {scorers: [exact], uncertain: {above: 0.8, below: 0.2}}}", `1: no score is above 0.8`},
		{"rubrics: {r: {scorers: [{use: a.wasm, args: -a -b}]}}", `1: "args" must be a list`},
		{"rubrics: {r: {}}", `1: rubric "r" has nothing to score with`},
		{"trusted_keys: []", `1: "trusted_keys" lists no key`},
		{"trusted_keys: [team.pub]", `1: an item of "trusted_keys" is no key, and no file of one`},
		{"trusted_keys: [RW" + strings.Repeat("sk-secret", 9) + "]", `1: an item of "trusted_keys" is not a minisign public key`},
	} {
		_, err := Load(folder(t, FileName, tt[0]+"\n"+withTool("")))
		if assertFaults(t, err, "airlock.yaml:"+tt[1]); strings.Contains(fmt.Sprint(err), "sk-secret") {
			t.Errorf("the error quotes a secret: %v", err)
		}
	}
}

func TestTrustedKeys(t *testing.T) {
	key, _, _ := minisign.GenerateKey(rand.Reader)
	file, _ := key.MarshalText()
	p := mustLoad(t, withTool("")+"trusted_keys: ["+key.String()+", team.pub]", "team.pub", "\ufeff"+strings.ReplaceAll(string(file), "\n", "\r\n")+"\r\n")
	assertEqual(t, p.TrustedKeys, []minisign.PublicKey{key, key})
}

func TestScoringKeys(t *testing.T) {
	scorers, err := ParseScorers(".", []string{
		`{use: exact, path: "$.a[0]", step: draft, negate: true, veto: true, tier: 2, dry_run: false}`, "oci://localhost:5000/team/zip:1.0", "validator",
	})
	if err != nil {
		t.Fatal(err)
	}
	s := scorers[0]
	assertEqual(t, []any{s.Path.String(), s.Step, s.Negate, s.Veto, s.Tier, s.Live}, []any{"a[0]", "draft", true, true, 2, true})
	assertEqual(t, []any{scorers[1].Name, scorers[1].Use, scorers[1].Live, scorers[2].Live}, []any{"zip", "oci://localhost:5000/team/zip:1.0", false, true})

	_, err = ParseScorers(".", []string{"exact", "exat"})
	assertFaults(t, err, `--scorer:2: unknown scorer "exat"`)
	scorers, _ = ParseScorers(".", []string{"{use: json_schema, config: {schema: {}, shema: 1}}"})
	assertFaults(t, scorers[0].Fault, `--scorer:1: json_schema has no config key "shema" (did you mean "schema"?)`)
}
