package host_test

import (
	"context"
	"sync"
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

func TestManyFollowOneTape(t *testing.T) {
	echo := func(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		return host.ServiceReply{Body: r.Body}, nil
	}
	p, err := newHost(t, nil).Load(t.Context(), wasmtest.Wat(t, `(module
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "var_set" (func $set (param i64 i64)))
  (import "airlock:host/v1" "call_tool" (func $call (param i64 i64) (result i64)))
  (func (export "invoke") (call $set (call $alloc (i64.const 1)) (call $call (i64.const 0) (call $input)))))`),
		&host.Spec{Grants: host.Grants{State: host.NewMemoryState(), Tools: map[string]host.Service{"": echo}}})
	if err != nil {
		t.Fatal(err)
	}
	live, err := p.Call(t.Context(), "invoke", []byte("1"), &host.CallOptions{Record: true})
	if err != nil {
		t.Fatal(err)
	}
	var followers sync.WaitGroup
	for range 8 {
		followers.Go(func() {
			got, err := p.Call(t.Context(), "invoke", []byte("2"), &host.CallOptions{Follow: live.Tape, ReplayOnly: true})
			if w := got.Tape.Writes(); err != nil || len(w) != 2 || string(w[0].Body) != "2" || string(w[1].Body) != "1" {
				t.Errorf("wrote %q, %v", w, err)
			}
			if clean := live.Tape.Redact(func(b []byte) []byte { clear(b); return b }); clean.Size() != live.Tape.Size() {
				t.Errorf("%d bytes became %d", live.Tape.Size(), clean.Size())
			}
		})
	}
	followers.Wait()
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
