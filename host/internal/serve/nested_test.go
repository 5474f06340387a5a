package serve

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/wasmtest"
)

func TestAGrantIsNoWayRoundGuardsOrBudgets(t *testing.T) {
	// Each request reserves about 650 tokens, so 800 pay for two, and 1,000 for four.
	f, endpoint := withModel(t, `tools:
  guarded: {source: once.wasm, allow: {state: true}, guards: [{use: g.wasm}], budget: {calls: 2, per: 876000h}}
  t: {source: t.wasm, allow: {models: [m]}, budget: {tokens: 800, per: 876000h}}
  to_guarded: {source: to_guarded.wasm, allow: {tools: [guarded]}}
  to_t: {source: to_t.wasm, allow: {tools: [t]}}
server: {budgets: {callers: {local: {calls: 7, tokens: 1000, concurrency: 1, per: 876000h}}}}`)
	f.watPlugin("once.wasm", markOnce+echoInput)
	f.watPlugin("g.wasm", findTilde)
	for _, callee := range []string{"guarded", "t"} {
		Check(os.WriteFile(filepath.Join(f.Dir, "to_"+callee+".wasm"), wasmtest.Wat(t, wasmtest.Relay(callee)), 0o600))
	}
	c := f.start().connect(overStdio)

	c.expect("to_guarded", `{"a":1}`, `"text":"plugin_error: tool guarded: the guard`, `blocked the result`)
	c.expect("to_guarded", `{"a":"~"}`, `"structuredContent":{"a":"~"}`) // so the first saved no state
	c.expect("to_guarded", `{"a":"~"}`, `tool guarded has used its 2 calls`)

	c.expect("to_t", `{"a":1}`, `"structuredContent":{"a":1}`)
	c.expect("to_t", `{"a":1}`, `"structuredContent":{"a":1}`)
	c.expect("to_t", `{"a":1}`, `tool t has too little left of its 800 tokens`)
	c.expect("t", `{"a":1}`, `"airlock/budget":"tools.t.budget.tokens"`)
	if n := len(endpoint.Requests()); n != 2 {
		t.Errorf("the model was asked %d times, want 2", n)
	}
}
