package quickjs_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/bundle"
	"github.com/airlock/airlock/host/internal/quickjs"
	"github.com/airlock/airlock/host/internal/quickjs/quickjstest"
)

// rig builds and loads scripts, with caches of its own.
type rig struct {
	cache    quickjs.Cache
	compiled string
	host     *host.Host
}

func newRig(t *testing.T) rig {
	t.Helper()
	r := rig{cache: quickjs.Cache(t.TempDir()), compiled: t.TempDir()}
	h, err := host.New(&host.Options{CacheDir: r.compiled})
	if err := errors.Join(err, r.cache.Add(t.Context(), quickjstest.Cache(t).Path())); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	r.host = h
	return r
}

func (r rig) module(t *testing.T, text string) []byte {
	t.Helper()
	s, err := bundle.Build(t.Context(), map[string][]byte{"a.ts": []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	module, err := r.cache.Module(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// caller returns a function that gives a call's output, or the code and message of
// its failure or that of loading.
func (r rig) caller(t *testing.T, text string) func(input string, seed uint64) string {
	t.Helper()
	p, loadErr := r.host.Load(t.Context(), r.module(t, text), &host.Spec{Limits: host.Limits{Memory: 16 << 20, Timeout: time.Minute}})
	return func(input string, seed uint64) string {
		result, err := host.Result{}, loadErr
		if err == nil {
			result, err = p.Call(t.Context(), "invoke", []byte(input), &host.CallOptions{Seed: seed})
		}
		if failure, ok := errors.AsType[*host.Error](err); ok {
			return fmt.Sprint(failure.Code, ": ", failure.Message)
		} else if err != nil {
			t.Fatal(err)
		}
		return string(result.Output)
	}
}

// These share a rig, since compiling QuickJS takes seconds.
func TestScripts(t *testing.T) {
	r := newRig(t)
	t.Run("outcomes", r.testOutcomes)
	t.Run("snapshot", r.testSnapshot)
	t.Run("bytes", r.testBytes)
	if entries, err := os.ReadDir(filepath.Join(r.compiled, "modules")); len(entries) != 1 {
		t.Errorf("the scripts do not share one compiled interpreter: %v, %v", entries, err)
	}
}

func (r rig) testOutcomes(t *testing.T) {
	const failed, loading = "plugin_error: ", "plugin_error: in its initialiser: "
	for _, c := range []struct{ script, input, want string }{
		{`export default x => x`, `{"a":"é😀\u0000\ud800"}`, `{"a":"é😀\u0000\ud800"}`},
		{`export default x => x`, ``, `{}`},
		{`export default x => x`, `hello`, failed + "the input is not JSON"},
		{`const n = await new Promise(f => setTimeout(f, 1, 7)); export default async () => n`, ``, `7`},
		{`export default () => {}`, ``, failed + "the result is undefined"},
		{`export default () => NaN`, ``, failed + "the result is NaN"},
		{`export default () => new Map()`, ``, failed + "the result is a Map"},
		{`export default () => () => 1`, ``, failed + "the result is a function"},
		{`export default () => [1n]`, ``, failed + "the result is not JSON"},
		{`export default x => (x.x = x)`, ``, failed + "the result is not JSON"},
		{`export default () => new Promise(() => {})`, ``, failed + "the result is a promise that never settles"},
		{`export default () => Promise.reject({why: 1})`, ``, failed + `it threw {"why":1}`},
		{`export default () => { throw undefined }`, ``, failed + `it threw undefined`},
		{`export default () => { throw Object.create(null, {toJSON: {get() { throw "" }}}) }`, ``, failed},
		{"function f(x) {\n  return x.a.b\n}\nexport default x => f(x)", ``, failed + "TypeError: cannot read property 'b' of undefined\n    at f (a.ts:2)\n    at a.ts:4"},
		{"export default () => new Promise(() => queueMicrotask(() => {\nthrow Error('late') }))", ``, failed + "Error: late\n    at a.ts:2"},
		{"export default () => 1\nthrow Error('early')", ``, loading + "Error: early\n    at a.ts:2"},
		{`await new Promise(() => {}); export default () => 1`, ``, loading + "the script awaits a promise that never settles"},
		{`export default {}`, ``, loading + "the default export is not a function"},
		{`export default function f(n) { return n && 1 + f(n - 1) }`, `2000`, `2000`},
		{`export default function f(n) { return 1 + f(n) }`, ``, failed + "RangeError: Maximum call stack size exceeded\n    at f (a.ts:1)"},
		{`export default () => { for (const a = []; ; ) a.push({}) }`, ``, "memory: "},
		{`export default async () => { for (const a = []; ; await 0) a.push(new ArrayBuffer(1e5)) }`, ``, "memory: "},
		{`export default () => { for (let s = "ab"; ; ) s += s }`, ``, "memory: "},
		{`const a = new ArrayBuffer(1e8); export default () => a`, ``, "memory: "},
	} {
		if got := r.caller(t, c.script)(c.input, 0); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s\n got %q\nwant %q", c.script, got, c.want)
		}
	}
}

func (r rig) testSnapshot(t *testing.T) {
	for _, script := range []string{`export default () => Math.random()`, `const x = Math.random(); export default () => x`} {
		call := r.caller(t, script)
		if live, seeded := call("", 0), call("", 7); live == call("", 0) || seeded != call("", 7) {
			t.Errorf("%s: live calls must differ, and seeded ones repeat", script)
		}
	}
	for _, script := range []string{`export default () => Date.now()`, `const x = Date.now(); export default () => x`} {
		call := r.caller(t, script)
		before := time.Now().UnixMilli()
		if got, _ := strconv.ParseInt(call("", 0), 10, 64); got < before || got > time.Now().UnixMilli() {
			t.Errorf("%s: got %d in a call that began at %d", script, got, before)
		}
	}
	// The monotonic clock does not spoil a snapshot, so it shows whether there is one.
	call := r.caller(t, `const x = performance.now(); export default () => (Math.random(), Date.now(), x)`)
	if first := call("", 0); first != call("", 0) || first != call("", 7) {
		t.Error("live calls do not start from the snapshot")
	}
}

func (r rig) testBytes(t *testing.T) {
	const script = `export default () => 1`
	if !bytes.Equal(r.module(t, script), newRig(t).module(t, script)) {
		t.Error("a warm cache and a cold one give different modules")
	}
}
