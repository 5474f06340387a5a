package host_test

import (
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

func TestRecordingNoIOIsNearlyFree(t *testing.T) {
	p := load(t, newHost(t, nil), nil)
	var result host.Result
	allocations := func(opts *host.CallOptions) float64 {
		return testing.AllocsPerRun(200, func() { result, _ = p.Call(t.Context(), "ok", nil, opts) })
	}
	plain := allocations(&host.CallOptions{})
	if result.Tape != nil || result.Tape.Writes() != nil || result.Tape.Missed() != nil {
		t.Errorf("a call that was not recorded has the tape %+v", result.Tape)
	}
	recorded := allocations(&host.CallOptions{Record: true})
	if data, _ := result.Tape.MarshalBinary(); recorded > plain+1 || len(data) > 20 {
		t.Errorf("%v allocations against %v, and %d bytes to store", recorded, plain, len(data))
	}
}

// BenchmarkRecordedCall is what the host itself adds to a small live call.
func BenchmarkRecordedCall(b *testing.B) {
	h, err := host.New(nil)
	if err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	echo := wasmtest.Wat(b, `(module
  (import "extism:host/env" "input_offset" (func $offset (result i64)))
  (import "extism:host/env" "input_length" (func $length (result i64)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (memory 40)
  (func (export "airlock_reseed"))
  (func (export "invoke") (i32.store (i32.const 0) (i32.const 1)) (call $output (call $offset) (call $length))))`)
	p, err := h.Load(b.Context(), echo, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	input, opts := []byte(`{"text":"hello"}`), &host.CallOptions{Record: true}
	for b.Loop() {
		if _, err := p.Call(b.Context(), "invoke", input, opts); err != nil {
			b.Fatal(err)
		}
	}
}
