package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// sideText is a hyper-mcp plugin that sets a key, and has a "~" only beside its result.
func sideText() string {
	const list = `{"tools":[{"name":"t"}]}`
	const result = `{"structuredContent":{"a":1},"content":[{"type":"text","text":"~"}]}`
	return fmt.Sprintf(`(module
	(import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
	(import "extism:host/env" "store_u8" (func $store (param i64 i32)))
	(import "extism:host/env" "output_set" (func $output (param i64 i64)))
	(import "extism:host/env" "var_set" (func $set (param i64 i64)))
	(memory (export "memory") 1)
	(data (i32.const 0) %q) (data (i32.const 100) %q)
	(func $text (param $at i64) (param $n i64) (result i64) (local $block i64)
		(local.set $block (call $alloc (local.get $n)))
		(loop $next
			(local.set $n (i64.sub (local.get $n) (i64.const 1)))
			(call $store (i64.add (local.get $block) (local.get $n)) (i32.load8_u (i32.wrap_i64 (i64.add (local.get $at) (local.get $n)))))
			(br_if $next (i64.ne (local.get $n) (i64.const 0))))
		(local.get $block))
	(func (export "describe") (result i32) (call $output (call $text (i64.const 0) (i64.const %d)) (i64.const %[3]d)) (i32.const 0))
	(func (export "call") (result i32)
		(call $set (call $text (i64.const 2) (i64.const 5)) (call $text (i64.const 2) (i64.const 5)))
		(call $output (call $text (i64.const 100) (i64.const %d)) (i64.const %[4]d)) (i32.const 0)))`, list, result, len(list), len(result))
}

func TestABlockForTextBesideTheResultCommitsNoState(t *testing.T) {
	for guards, saved := range map[string]int{noTilde: 0, "": 1} {
		synctest.Test(t, func(t *testing.T) {
			f := guarded(t, `allow: {state: true}, guards: [`+guards+`]`)
			Check(os.WriteFile(filepath.Join(f.Dir, "t.wasm"), wasmtest.Wat(t, sideText()), 0o600))
			got := f.start().connect(overStdio).expect("t", `{}`, []string{"blocked the result", "~"}[saved])
			if state := Must(f.Project.Project.Store.State("t").Load(f.ctx)); len(state) != saved {
				t.Errorf("the state is %q after %s", state, got)
			}
		})
	}
}
