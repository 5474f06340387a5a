package stock

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/wasmtest"
)

// jobOf runs code on its second call, and echoes the input of its first.
func jobOf(t *testing.T, code string, timeout time.Duration) Job {
	return Job{Export: "run", Inputs: [][]byte{[]byte("first"), nil}, Timeout: timeout, Memory: 1 << 20, Module: wasmtest.Wat(t, `(module
  (import "extism:host/env" "input_length" (func $length (result i64)))
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (memory 1) (table $t 1 funcref)
  (func (export "run") (result i32)
    (if (i64.eqz (call $length)) (then `+code+`))
    (call $output (call $input) (call $length)) (i32.const 0)))`)}
}

const spin = `(loop (br 0))`

func TestFailures(t *testing.T) {
	for want, code := range map[string]string{
		"status 3":      `(return (i32.const 3))`,
		"unreachable":   `(drop (memory.grow (i32.const 16))) (if (i32.eq (memory.size) (i32.const 1)) (then unreachable))`,
		"MiB of memory": `(drop (table.grow $t (ref.null func) (i32.const 40000000))) ` + spin,
	} {
		outputs, err := Run(t.Context(), jobOf(t, code, time.Minute))
		if !errors.As(err, new(Failure)) || !strings.Contains(err.Error(), want) || len(outputs) != 1 || string(outputs[0]) != "first" {
			t.Errorf("got %q, %v; want the first output and %q", outputs, err, want)
		}
	}
}

func TestASpinIsStopped(t *testing.T) {
	if _, err := Run(t.Context(), jobOf(t, spin, 50*time.Millisecond)); !errors.As(err, new(Failure)) || !strings.Contains(err.Error(), "did not end") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, jobOf(t, spin, time.Hour)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
