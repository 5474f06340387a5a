package meter

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/wasm"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "200")
	os.Exit(m.Run())
}

// ending is all that a run leaves behind.
type ending struct {
	result, g uint64
	trap      string
	memory    uint32 // a checksum; zero after a trap, which may cut a fill or copy short
}

// run calls "run" on bare wazero. A metered module gets slice fuel at a time.
func run(t rapid.TB, binary []byte, slice int64) (end ending, fuel int64) {
	ctx := context.Background()
	r := wazero.NewRuntime(ctx)
	defer r.Close(ctx)
	same := func(n uint32) uint32 { return n }
	_, _ = r.NewHostModuleBuilder("test").NewFunctionBuilder().WithFunc(func(n uint32) uint32 { return n*31 + 17 }).Export("mix").Instantiate(ctx)
	_, _ = r.NewHostModuleBuilder(ImportModule).
		NewFunctionBuilder().WithFunc(func(left, _ int64) int64 { fuel += slice - left; return slice }).Export(Refill).
		NewFunctionBuilder().WithFunc(same).Export(GrowMemory).
		NewFunctionBuilder().WithFunc(same).Export(GrowTable).Instantiate(ctx)
	m, err := r.Instantiate(ctx, binary)
	if err != nil {
		t.Fatalf("instantiating: %v", err)
	}
	const stack = 1 << 20
	metered := m.ExportedGlobal(Fuel) != nil
	if metered {
		m.ExportedGlobal(Stack).(api.MutableGlobal).Set(stack)
	}
	results, err := m.ExportedFunction("run").Call(ctx)
	if g := m.ExportedGlobal("g"); g != nil {
		end.g = uint64(uint32(g.Get()))
	}
	if metered {
		fuel -= int64(m.ExportedGlobal(Fuel).Get())
	}
	if err != nil {
		end.trap, _, _ = strings.Cut(err.Error(), "\n")
		return end, fuel
	}
	if metered && m.ExportedGlobal(Stack).Get() != stack {
		t.Fatalf("the stack counter ends at %d, not where it began", m.ExportedGlobal(Stack).Get())
	}
	data, _ := m.Memory().Read(0, m.Memory().Size())
	end.result, end.memory = uint64(uint32(results[0])), crc32.ChecksumIEEE(data)
	return end, fuel
}

func rewrite(t rapid.TB, binary []byte) *Module {
	m, err := Rewrite(binary)
	if err != nil {
		t.Fatalf("rewriting: %v", err)
	}
	return m
}

func keepsResults(tb testing.TB) func(*rapid.T) {
	return func(t *rapid.T) {
		text := generate(t)
		binary := wasmtest.Wat(tb, text)
		want, _ := run(t, binary, 0)
		metered := rewrite(t, binary).Binary
		got, fuel := run(t, metered, 0)
		again, fuelAgain := run(t, metered, 1000)
		if got != want || again != want || fuel != fuelAgain || fuel <= 0 {
			t.Fatalf("%s\nwant %+v\ngot  %+v with %d fuel\nand  %+v with %d in longer slices", text, want, got, fuel, again, fuelAgain)
		}
	}
}

func TestMeteringNeverChangesAResult(t *testing.T) { rapid.Check(t, keepsResults(t)) }

func TestFuel(t *testing.T) {
	for _, c := range []struct {
		name, code string
		want       int64
	}{
		{"one an instruction", `(drop (i32.add (i32.const 1) (i32.const 2)))`, 4},
		{"blocks are free", `(block (loop (nop)))`, 0},
		{"only the arm taken", `(if (i32.const 0) (then (drop (i32.const 1)) (drop (i32.const 1))) (else (drop (i32.const 1))))`, 4},
		{"nothing past a branch", `(block (br_if 0 (i32.const 1)) (drop (i32.const 1)))`, 2},
		{"each trip", `(loop (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 100))))`, 700},
		{"long code, which is checked on the way", `(i32.const 1)` + strings.Repeat(`(i32.add (i32.const 1))`, 5000) + `(drop)`, 10002},
		{"a fill by its bytes", `(memory.fill (i32.const 0) (i32.const 0) (i32.const 800000))`, 4 + 100000},
		{"a copy by its bytes", `(memory.copy (i32.const 8) (i32.const 0) (i32.const 800000))`, 4 + 100000},
		{"a table by its entries", `(table.fill (i32.const 0) (ref.null func) (i32.const 50))`, 4 + 50},
		{"a forward goto skips the table", `(loop $l (block $b (block $a (br_table $a $b (local.get 0))) (local.set 0 (i32.const 1)) (br $l)))`, 6},
		{"a backward goto becomes a loop", `(loop $l (block $b (block $a (br_table $a $b (local.get 0)))
		  (if (i32.lt_u (local.tee 1 (i32.add (local.get 1) (i32.const 1))) (i32.const 100)) (then (local.set 0 (i32.const 0)) (br $l)))))`, 3 + 100*7 + 99*3},
	} {
		binary := wasmtest.Wat(t, `(module (memory 16) (table 50 funcref) (func (export "run") (result i32) (local i32 i32) `+c.code+` (i32.const 0)))`)
		if _, fuel := run(t, rewrite(t, binary).Binary, 10); fuel != c.want+1 {
			t.Errorf("%s: %d fuel, want %d", c.name, fuel, c.want+1)
		}
	}
}

func TestTheMeterIsOutOfReach(t *testing.T) {
	for _, text := range []string{
		`(module (func (global.set 0 (i64.const 1))))`,
		`(module (global (mut i64) (i64.const 0)) (func (global.set 2 (i64.const 1))))`,
		`(module (func (drop (call 1 (i64.const 0) (i64.const 0)))))`,
		`(module (func (call 4)))`,
		`(module (func (br 1)))`,
		`(module (func (br_table 0 1 (i32.const 0))))`,
		`(module (func (drop (ref.func 1))))`,
		`(module (func (drop (ref.func 0))))`,
		`(module (func (export "f") (drop (ref.func 0)) (drop (global.get 3))))`,
		`(module (func) (table 1 funcref) (elem (i32.const 0) 1))`,
		`(module (func) (start 1))`,
		`(module (func) (export "f" (func 1)))`,
		`(module (func (block (type 1) (unreachable))))`,
		`(module (import "airlock:meter" "refill" (func (param i64 i64) (result i64))))`,
		`(module (global (export "airlock:meter/fuel") (mut i64) (i64.const 0)))`,
	} {
		if _, err := Rewrite(wasmtest.Wat(t, text)); err == nil {
			t.Errorf("accepted %s", text)
		}
	}
}

// A cache must never serve a module that an older meter wrote.
func TestVersionFollowsTheOutput(t *testing.T) {
	const want = "3 ac403f7dec1fa92c"
	sum := sha256.Sum256(rewrite(t, wasmtest.Wat(t, wasmtest.Everything)).Binary)
	if got := fmt.Sprintf("%d %x", Version, sum[:8]); got != want {
		t.Errorf("version and output are %q, not %q: raise Version, and pin the new output here", got, want)
	}
}

// Whatever the bytes, the metered module is valid just if the original is.
func FuzzRewrite(f *testing.F) {
	f.Add(wasmtest.Wat(f, wasmtest.Everything))
	for seed := range 4 {
		f.Add(wasmtest.Wat(f, rapid.Custom(generate).Example(seed)))
	}
	f.Fuzz(func(t *testing.T, binary []byte) {
		m, err := Rewrite(binary)
		if err != nil {
			return
		}
		before, after := wasmtest.Valid(binary), wasmtest.Valid(m.Binary)
		if (before == nil) != (after == nil) {
			t.Fatalf("before: %v\nafter: %v", before, after)
		}
		if _, err := wasm.Parse(m.Binary); err != nil && after == nil && !strings.Contains(err.Error(), "limit") {
			t.Fatalf("the metered module does not parse: %v", err)
		}
	})
}
