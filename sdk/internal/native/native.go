// Package native is where package sdk finds its host outside WebAssembly, and
// where package sdktest puts one. No plugin's module holds it.
package native

import "sync/atomic"

// Host does what Airlock's imports do.
type Host interface {
	Config(key string) (value string, ok bool)
	Log(message string)
	Step(name string, value []byte)
	GetState(key string) ([]byte, error)
	SetState(key string, value []byte) error
	HTTP(Request) (Response, error)
	// These take and give JSON.
	Complete(model string, body []byte) ([]byte, error)
	Embed(model string, body []byte) ([]byte, error)
	CallTool(name string, args []byte) ([]byte, error)
}

// Current is the host in place, or nil.
var Current atomic.Pointer[Host]

// Request is sdk.Request.
type Request struct {
	Method  string
	URL     string
	Headers map[string]string
	Body    []byte
}

// Response is sdk.Response.
type Response struct {
	Status  int
	Headers map[string]string
	Body    []byte
}
