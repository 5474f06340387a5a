package tool_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/tool"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// load gives a plugin whose export "invoke" answers with output, whatever its bytes.
func load(t *testing.T, output string) *host.Plugin {
	t.Helper()
	var data strings.Builder
	for _, b := range []byte(output) {
		fmt.Fprintf(&data, `\%02x`, b)
	}
	module := wasmtest.Wat(t, fmt.Sprintf(`(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $store (param i64 i32)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (memory (export "memory") 1)
  (data (i32.const 0) "%s")
  (func (export "invoke") (result i32) (local $block i64) (local $i i64)
    (local.set $block (call $alloc (i64.const %[2]d)))
    (loop $next (if (i64.lt_u (local.get $i) (i64.const %[2]d)) (then
      (call $store (i64.add (local.get $block) (local.get $i)) (i32.load8_u (i32.wrap_i64 (local.get $i))))
      (local.set $i (i64.add (local.get $i) (i64.const 1)))
      (br $next))))
    (call $output (local.get $block) (i64.const %[2]d))
    (i32.const 0))
  (func (export "crash") (result i32) unreachable))`, data.String(), len(output)))

	h, err := host.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	plugin, err := h.Load(t.Context(), module, &host.Spec{Name: "test"})
	if err != nil {
		t.Fatal(err)
	}
	return plugin
}

func call(t *testing.T, plugin *host.Plugin, export string, c contract.Contract, args string) tool.Outcome {
	t.Helper()
	bound, err := tool.New(plugin, export, c)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := bound.Call(t.Context(), []byte(args), nil)
	if err != nil {
		t.Fatal(err)
	}
	if ok := outcome.Status == tool.OK; ok != (outcome.Error == nil) || ok != (outcome.Value != nil) {
		t.Fatalf("status %s with error %v and value %s", outcome.Status, outcome.Error, outcome.Value)
	}
	return outcome
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestArguments(t *testing.T) {
	plugin := load(t, "1")
	const object = `{"type":"object","properties":{"n":{"type":"integer"}}}`
	for _, tt := range []struct{ name, schema, args, problem string }{
		{"valid", object, `{"n":1}`, ""},
		{"left out", object, ``, ""},
		{"wrong type", object, `{"n":"1"}`, "$.n"},
		{"a repeated key", object, `{"n":"1","n":1}`, "duplicate key"},
		{"not JSON", "", `{"n"`, "invalid JSON"},
		{"deepest", "", nested(256), ""},
		{"too deep", "", nested(257), "limit of 256"},
		{"too deep for a schema", "{}", nested(257), "limit of 256"},
		{"largest", "", "1" + strings.Repeat(" ", host.MaxInput-1), ""},
		{"too large", "", "1" + strings.Repeat(" ", host.MaxInput), "limit of 16 MiB"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got := call(t, plugin, "invoke", contract.Contract{InputSchema: []byte(tt.schema)}, tt.args)
			if tt.problem == "" {
				if got.Status != tool.OK || got.Fuel == 0 {
					t.Errorf("got %+v", got)
				}
			} else if got.Status != tool.InvalidArguments || got.Fuel != 0 || !strings.Contains(got.Error.Message, tt.problem) {
				t.Errorf("got %+v (%v), want no call and %q", got, got.Error, tt.problem)
			}
		})
	}
}

func TestResults(t *testing.T) {
	brackets := strings.Repeat("[", 300) + " and so on"
	for _, tt := range []struct{ name, schema, output, value, problem string }{
		{name: "JSON", schema: `{"required":["a"]}`, output: `{"a": 1}`, value: `{"a": 1}`},
		{name: "text", schema: `{"type":"string"}`, output: "é \"b\"\n", value: `"é \"b\"\n"`},
		{name: "nothing", value: `""`},
		{name: "text with many brackets", output: brackets, value: `"` + brackets + `"`},
		{name: "deepest", output: nested(256), value: nested(256)},
		{name: "too deep", output: nested(257), problem: "limit of 256"},
		{name: "far too deep", output: nested(20_000), problem: "limit of 256"},
		{name: "binary", output: "\xff\xfe", problem: "not UTF-8"},
		{name: "binary in JSON", output: "\"\xff\"", problem: "not UTF-8"},
		{name: "a missing field", schema: `{"required":["a"]}`, output: `{}`, problem: "missing"},
		{name: "text for an object", schema: `{"type":"object"}`, output: `{"a": 1`, problem: "want object"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got := call(t, load(t, tt.output), "invoke", contract.Contract{OutputSchema: []byte(tt.schema)}, "{}")
			if string(got.Value) != tt.value || string(got.Output) != tt.output || got.Fuel == 0 {
				t.Errorf("got %s (%v) for %d fuel, want %s", got.Value, got.Error, got.Fuel, tt.value)
			}
			if tt.problem != "" && (got.Status != tool.InvalidResult || !strings.Contains(got.Error.Message, tt.problem)) {
				t.Errorf("got %s: %v, want %q", got.Status, got.Error, tt.problem)
			}
		})
	}
}

func TestWhoseFault(t *testing.T) {
	plugin := load(t, "1")
	if got := call(t, plugin, "crash", contract.Contract{}, "{}"); got.Status != tool.Failed || got.Error.Code != host.CodeTrap {
		t.Errorf("a crash gave %+v", got)
	}

	_, err := tool.New(plugin, "score", contract.Contract{})
	if failure, ok := errors.AsType[*host.Error](err); !ok || failure.Code != host.CodeInvalidModule || !strings.Contains(err.Error(), `"invoke"`) {
		t.Errorf("a missing export gave %v", err)
	}
	_, err = tool.New(plugin, "invoke", contract.Contract{OutputSchema: []byte(`{"type":1}`)})
	if err == nil || !strings.HasPrefix(err.Error(), "output_schema") {
		t.Errorf("a bad schema gave %v", err)
	}

	bound, err := tool.New(plugin, "invoke", contract.Contract{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := bound.Call(ctx, nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}
