package build

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const dice = `import ("math/rand"; "runtime")
func init() { rand.Int63(); runtime.GC() }
//go:wasmexport draw
func draw() int64 { return rand.Int63() }`

func TestRuntimeSuitsASnapshot(t *testing.T) {
	ctx := t.Context()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer r.Close(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	compiled, err := r.CompileModule(ctx, mustBuild(t, Builder{}, program(dice), Deps{}))
	must(t, err)

	// draws initialises from the same bytes each time, and reseeds from seed.
	draws := func(seed [32]byte) (numbers []uint64) {
		random := bytes.NewBuffer(slices.Concat(bytes.Repeat([]byte{7}, 32), seed[:], []byte("spare")))
		config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").WithRandSource(random).
			WithWalltime(func() (int64, int32) { t.Error("the runtime read the date"); return 1, 0 }, 1)
		m, err := r.InstantiateModule(ctx, compiled, config)
		must(t, err)
		_, err = m.ExportedFunction("airlock_reseed").Call(ctx)
		must(t, err)
		if random.String() != "spare" {
			t.Errorf("init and reseed left %q of the random source", random)
		}
		for range 200 { // past the generator's first change of key
			result, err := m.ExportedFunction("draw").Call(ctx)
			must(t, err)
			numbers = append(numbers, result[0])
		}
		return numbers
	}

	// Each seed must give its own ChaCha8 stream, whatever init had drawn.
	for _, seed := range [][32]byte{{1}, {2}} {
		want := rand.NewChaCha8(seed)
		for i, got := range draws(seed) {
			if want := want.Uint64() & (1<<63 - 1); got != want {
				t.Fatalf("seed %d, number %d: got %d, want %d", seed[0], i, got, want)
			}
		}
	}
}
