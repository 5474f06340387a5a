// Package sdk is what a Go plugin imports. A plugin is a main package that
// registers a typed function from init:
//
//	func init() { sdk.Tool(parse) }
//	func main() {} // never runs
//
// Airlock builds such source itself. To build it by hand, for Airlock or any
// other Extism host:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared
//
// Airlock starts every call from the memory that init left, so do costly
// set-up there, and expect no variable to keep what a call wrote to it.
//
// The package also compiles natively, so that go vet and go test work on a
// plugin. Package sdktest stands in for the host there. Without it no config
// key is set, logs and steps go to standard error, and all else is denied.
package sdk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
)

// A Handler turns a call's JSON input into its JSON output. [Tool], [Scorer]
// and [Critic] serve one under the usual export name. To choose the name, or
// to put several in one module, export its Run method:
//
//	var strict = sdk.NewScorer(scoreStrictly)
//
//	//go:wasmexport strict
//	func runStrict() int32 { return strict.Run() }
//
// A test can call a Handler directly.
type Handler func(input []byte) (output []byte, err error)

// Run serves the current call and returns its status: 0, or 1 after an error
// or a panic, whose message goes to the host. Outside WebAssembly it uses the
// standard streams.
func (h Handler) Run() int32 {
	output, err := h.recovering(readInput())
	if err != nil {
		// To an Extism host, an empty message is no error.
		setError(cmp.Or(err.Error(), "the plugin returned an error with no message"))
		return 1
	}
	setOutput(output)
	return 0
}

func (h Handler) recovering(input []byte) (output []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return h(input)
}

// An export is one of the three names that every plugin answers to.
type export struct {
	registrar string // the function that fills it
	handler   Handler
}

var (
	invoke   = export{registrar: "sdk.Tool"}
	score    = export{registrar: "sdk.Scorer"}
	critique = export{registrar: "sdk.Critic"}
)

func (e *export) register(h Handler) {
	if e.handler != nil {
		panic(e.registrar + " was called twice: a plugin has one handler of each kind")
	}
	e.handler = h
}

// encode is marshal for a plugin's result.
func encode(v any) ([]byte, error) {
	encoded, err := marshal(v)
	if err != nil {
		return nil, fmt.Errorf("encode result: %w", err)
	}
	return encoded, nil
}

// marshal is json.Marshal without HTML escaping.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return buf.Bytes()[:buf.Len()-1], nil // Encode ends with a newline
}

// warm fills encoding/json's caches for T and every type inside it, so that
// the host's snapshot has them and no call pays for them. Encoding an empty
// slice does that without running any method of T. The decoder shares the
// caches.
func warm[T any]() {
	_, _ = encode([]T{})
}
