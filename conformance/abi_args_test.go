package conformance

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

func TestABIArguments(t *testing.T) {
	// It prints the count, the size, the pointers and then the text.
	module := plugin(t, `
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $get (param i32 i32) (result i32)))`, `
  (func (export "_start")
    (drop (call $sizes (i32.const 0) (i32.const 4)))
    (drop (call $get (i32.const 8) (i32.const 24)))
    (call $emit (i32.const 0) (i32.add (i32.const 24) (i32.load (i32.const 4)))))`)
	const want = "\x04\x00\x00\x00\x14\x00\x00\x00" + "\x18\x00\x00\x00\x1f\x00\x00\x00\x26\x00\x00\x00\x27\x00\x00\x00" + "plugin\x00--fast\x00\x00é b\x00"
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{Args: []string{"--fast", "", "é b"}})
		if result, err := p.Call(t.Context(), "_start", nil, nil); string(result.Output) != want {
			t.Errorf("got %q, %v; want %q", result.Output, err, want)
		}
	})
	if _, err := modes[0].tryLoad(t, module, host.Spec{Args: []string{"a\x00b"}}); err == nil || !strings.Contains(err.Error(), "NUL") {
		t.Errorf("an argument with a NUL: got %v", err)
	}
}
