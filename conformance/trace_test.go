package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

func TestTraceKeepsStepsWholeAndSaysWhatItDrops(t *testing.T) {
	module := plugin(t, `
  (import "airlock:host/v1" "step" (func $step (param i64 i64)))
  (import "extism:host/env" "input_offset" (func $body (result i64)))
  (import "extism:host/env" "var_get" (func $var_get (param i64) (result i64)))`, `
  (func (export "invoke") (local $i i32)
    (loop $next
      (drop (call $var_get (i64.const 0)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 1005))))
    (call $step (i64.const 0) (call $body)))`)
	largest := strings.Repeat("1", 4<<20-256)
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{Grants: host.Grants{State: host.NewMemoryState()}})
		wantTrace(t, invoke(t, p, largest, nil).Trace[1000:],
			host.Event{Kind: "log", Op: "dropped", Target: "operations", Detail: "later operations are recorded only if they are denied"},
			host.Event{Kind: "step", Detail: largest})
		if _, err := p.Call(t.Context(), "invoke", []byte(largest+"1"), nil); codeOf(err) != host.CodeOutput {
			t.Errorf("a step past the limit: got %v", err)
		}
	})
}

func TestTraceKeepsAToolsArgumentsWhileTheyFit(t *testing.T) {
	p := modes[0].load(t, relay(t), host.Spec{Grants: serving(replying("0", nil))})
	fits := fmt.Sprintf("%q", strings.Repeat("a", 1<<20-2))
	for args, want := range map[string]string{fits: fits, fits + " ": fits[:1<<10] + "…"} {
		if got := invoke(t, p, args, nil).Trace[0].Detail; got != want {
			t.Errorf("of %d bytes it kept %d, want %d", len(args), len(got), len(want))
		}
	}
}
