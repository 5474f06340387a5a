package foreign

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

func TestLimitsOnlyFall(t *testing.T) {
	own := map[string]string{"a": "operator"}
	spec := host.Spec{Limits: host.Limits{Timeout: time.Minute, State: 10}, Config: own}
	Extras{
		Limits: Limits{Timeout: 30 * time.Second, Memory: 1 << 30, Response: -1, State: 20}, Config: map[string]string{"a": "author", "b": "author"},
	}.Apply(&spec)
	want := host.Spec{Limits: host.Limits{Timeout: 30 * time.Second, State: 10}, Config: map[string]string{"a": "operator", "b": "author"}}
	if !reflect.DeepEqual(spec, want) || len(own) != 1 {
		t.Errorf("got %+v, and the operator's config is %v", spec, own)
	}
}

// What Unmet suggests must be what airlock.yaml takes, and must settle the request.
func TestEachSuggestionGrants(t *testing.T) {
	for _, e := range []Extras{
		{Request: config.Allow{HTTP: []string{"GET https://*.example.com/v1/*"}}},
		{Request: config.Allow{Read: map[string]string{"/a: b": ""}}},
		{Request: config.Allow{Write: map[string]string{"/out": `C:\out`}}},
		{Request: config.Allow{State: true}},
		{Limits: Limits{Timeout: 90 * time.Second}},
		{Limits: Limits{Memory: 256<<20 + 64<<10}},
		{Limits: Limits{Response: 8<<20 + 1}},
		{Limits: Limits{State: 2 << 20}},
	} {
		unmet, dir := e.Unmet(config.Allow{}, host.Limits{}), t.TempDir()
		if len(unmet) != 1 {
			t.Fatalf("%+v: %v", e, unmet)
		}
		if err := os.WriteFile(filepath.Join(dir, config.FileName), []byte("tools: {t: {source: a.wasm, "+unmet[0].YAML+"}}"), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := config.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if left := e.Unmet(p.Tools["t"].Allow, p.Tools["t"].Limits); left != nil {
			t.Errorf("%s leaves %v", unmet[0].YAML, left)
		}
	}
}

func TestWhichRuleAnswersARequest(t *testing.T) {
	for _, c := range []struct {
		granted, asked string
		want           bool
	}{
		{"*.example.com", "API.example.com", true},
		{"GET https://api.example.com:8443/v1/*", "api.example.com", true},
		{"api.example.com", "*", true},
		{"api.example.com", "example.com", false},
		{"GET example.com/a", "POST example.com/b", false},
	} {
		if got := answers(c.granted, c.asked); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestExportFor(t *testing.T) {
	for _, c := range []struct {
		extras               Extras
		usual, exports, want string
	}{
		{Extras{}, "invoke", "__main_void _start", "_start"},
		{Extras{}, "invoke", "_start count", "invoke"}, // a reactor's _start would do nothing, and succeed
		{Extras{}, "mine", "_start", "mine"},
		{Extras{Kind: "scorer", Export: "strict"}, "score", "score strict", "strict"},
		{Extras{Kind: "tool", Export: "invoke"}, "score", "invoke score", "score"},
	} {
		if got := c.extras.ExportFor(c.usual, strings.Fields(c.exports)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestExamineExtismsOwnPlugins(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{ // language, kind, and a capability
		"count_vowels":  "Rust, Extism plugin, state",
		"fs":            "TinyGo, Extism plugin, read",
		"fs_std":        "Go, Extism plugin, read",
		"hello_haskell": "Haskell, Extism plugin, read",
	} {
		module, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "wasm", name+".wasm"))
		if err != nil {
			t.Fatal(err)
		}
		s, err := Examine(module)
		if err != nil || len(s.Problems) > 0 || !slices.ContainsFunc(s.Capabilities, func(c Capability) bool { return s.Language+", "+s.Kinds[0]+", "+c.Name == want }) {
			t.Errorf("%s: got %+v, %v, want %s", name, s, err, want)
		}
	}
}

// FuzzDetach requires that extras come off as they went on, whatever the module holds.
func FuzzDetach(f *testing.F) {
	extras := Extras{Package: "sha256:0", Config: map[string]string{"a": "b"}}
	extras.Contract.InputSchema = json.RawMessage(`{"type":"object"}`)
	module := wasmtest.Wat(f, `(module (import "a" "b" (func)) (func (export "invoke")))`)
	f.Add(module)
	f.Add(Extras{Export: "forged"}.Attach(module))
	f.Fuzz(func(t *testing.T, module []byte) {
		Detach(module)
		_, invalid := Examine(module)
		if !bytes.HasPrefix(module, []byte(header)) {
			return
		}
		attached := extras.Attach(module)
		if _, err := Examine(attached); (err == nil) != (invalid == nil) {
			t.Fatalf("attaching turned %v into %v", invalid, err)
		}
		if bare, got := Detach(attached); !bytes.Equal(bare, module) || !reflect.DeepEqual(got, extras) {
			t.Fatalf("got %+v", got)
		}
	})
}
