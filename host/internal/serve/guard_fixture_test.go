package serve

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// Parts of the body of a watPlugin.
const (
	echoInput = `(call $output (call $input) (call $length))`
	// askModel makes one request to its model.
	askModel  = `(drop (call $complete (call $text (i32.const 0) (i64.const 0)) (call $text (i32.const 16) (i64.const 45))))`
	callInner = `(drop (call $call (call $text (i32.const 9) (i64.const 5)) (call $input)))`
	// markOnce fails if an earlier call's state was saved.
	markOnce = `(if (i64.ne (call $get (call $text (i32.const 0) (i64.const 4))) (i64.const 0)) (then (unreachable)))
		(call $set (call $text (i32.const 0) (i64.const 4)) (call $text (i32.const 0) (i64.const 4)))`
	answerTrue = `(call $output (call $text (i32.const 0) (i64.const 4)) (i64.const 4))`
	// findTilde is a scorer that passes an output with a "~" after the first "o" of its
	// request, which is that of "output" if the arguments have none.
	findTilde = `(loop $next (if (i64.lt_u (local.get $i) (call $length)) (then
			(local.set $past (i32.or (local.get $past) (i32.eq (call $byte (local.get $i)) (i32.const 111))))
			(if (i32.and (local.get $past) (i32.eq (call $byte (local.get $i)) (i32.const 126))) (then ` + answerTrue + ` (return (i32.const 0))))
			(local.set $i (i64.add (local.get $i) (i64.const 1)))
			(br $next))))
		(call $output (call $text (i32.const 4) (i64.const 5)) (i64.const 5))`
)

// watPlugin writes a module that can do what those of projecttest cannot.
func (f *fixture) watPlugin(name, body string) {
	Check(os.WriteFile(filepath.Join(f.Dir, name), wasmtest.Wat(f.t, `(module
	(import "extism:host/env" "input_length" (func $length (result i64)))
	(import "extism:host/env" "input_load_u8" (func $byte (param i64) (result i32)))
	(import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
	(import "extism:host/env" "store_u8" (func $store (param i64 i32)))
	(import "extism:host/env" "output_set" (func $output (param i64 i64)))
	(import "extism:host/env" "var_get" (func $get (param i64) (result i64)))
	(import "extism:host/env" "var_set" (func $set (param i64 i64)))
	(import "airlock:host/v1" "complete" (func $complete (param i64 i64) (result i64)))
	(import "airlock:host/v1" "call_tool" (func $call (param i64 i64) (result i64)))
	(memory (export "memory") 1)
	(data (i32.const 0) "truefalseinner")
	(data (i32.const 16) `+strconv.Quote(`{"messages":[{"role":"user","content":"hi"}]}`)+`)
	(func $text (param $at i32) (param $n i64) (result i64) (local $block i64) (local $i i64)
		(local.set $block (call $alloc (local.get $n)))
		(loop $next (if (i64.lt_u (local.get $i) (local.get $n)) (then
			(call $store (i64.add (local.get $block) (local.get $i)) (i32.load8_u (i32.add (local.get $at) (i32.wrap_i64 (local.get $i)))))
			(local.set $i (i64.add (local.get $i) (i64.const 1)))
			(br $next))))
		(local.get $block))
	(func $input (result i64) (local $i i64)
		(loop $next (if (i64.lt_u (local.get $i) (call $length)) (then
			(i32.store8 offset=256 (i32.wrap_i64 (local.get $i)) (call $byte (local.get $i)))
			(local.set $i (i64.add (local.get $i) (i64.const 1)))
			(br $next))))
		(call $text (i32.const 256) (call $length)))
	(func (export "invoke") (export "score") (result i32) (local $i i64) (local $past i32) `+body+` (i32.const 0)))`), 0o600))
}

// withYAML makes a fixture from a whole airlock.yaml.
func withYAML(t *testing.T, format string, args ...any) *fixture {
	f := newFixture(t, oneTool)
	f.saveYAML(format, args...)
	return f
}

func (f *fixture) saveYAML(format string, args ...any) {
	Check(os.WriteFile(filepath.Join(f.Dir, "airlock.yaml"), fmt.Appendf(nil, format, args...), 0o600))
}

// expect calls a tool, and wants each of the parts in the JSON of the whole result.
func (c *client) expect(tool, args string, parts ...string) (whole string) {
	c.t.Helper()
	result := Must(c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}))
	whole = string(Must(json.Marshal(result)))
	for _, part := range parts {
		if !strings.Contains(whole, part) {
			c.t.Errorf("%s %s lacks %s:\n%s", tool, args, part, whole)
		}
	}
	return whole
}
