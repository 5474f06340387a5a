package host_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/airlock/airlock/host"
)

func Example() {
	// A real module would come from a file; this one is small enough to write out.
	module, err := wasmtime.Wat2Wasm(`(module
	  (import "extism:host/env" "input_offset" (func $offset (result i64)))
	  (import "extism:host/env" "input_length" (func $length (result i64)))
	  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
	  (func (export "echo") (call $output (call $offset) (call $length)))
	  (func (export "spin") (loop (br 0))))`)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	h, err := host.New(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	plugin, err := h.Load(ctx, module, &host.Spec{Limits: host.Limits{Timeout: time.Minute, Fuel: 1e6}})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, export := range []string{"echo", "spin"} {
		result, err := plugin.Call(ctx, export, []byte("hello"), nil)
		if failure, ok := errors.AsType[*host.Error](err); ok {
			fmt.Println(failure.Code+":", failure.Message)
		} else {
			fmt.Printf("%s, for %d fuel\n", result.Output, result.Fuel)
		}
	}
	// Output:
	// hello, for 63 fuel
	// fuel: it ran out of fuel: the limit is 1000000
}
