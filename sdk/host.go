package sdk

import "errors"

// Each capability is a package-level function, so that the linker keeps its
// imports only in a plugin that uses it. Files need none: use package os.

// ErrDenied matches the error of an operation that was not granted. The denial
// is in the call's trace whether or not the plugin handles it.
var ErrDenied = errors.New("denied")

// Config returns the value that the operator set for key, as with
// airlock run --config KEY=VALUE.
func Config(key string) (value string, ok bool) { return configValue(key) }

// Log adds a line to the call's trace.
func Log(message string) { logLine(message) }

// Step adds an intermediate result to the call's trace, as JSON, where scorers
// can judge it. It is Airlock's own: a plugin that uses it does not load on other
// Extism hosts.
func Step(name string, value any) error {
	encoded, err := encode(value)
	if err == nil {
		traceStep(name, encoded)
	}
	return err
}

// GetState returns what an earlier [SetState] of this plugin kept, or nil.
func GetState(key string) ([]byte, error) { return getVar(key) }

// SetState keeps a value for later calls, provided that this one succeeds. An
// empty value deletes the key. Calls that use the state take turns, so a read
// followed by a write loses no update.
func SetState(key string, value []byte) error { return setVar(key, value) }

// A Request is an HTTP request. The host adds any secret that is bound to its URL.
type Request struct {
	Method  string // empty means GET
	URL     string
	Headers map[string]string
	Body    []byte
}

// A Response is a whole HTTP response, after redirects and decompression.
type Response struct {
	Status  int
	Headers map[string]string // by lower-case name
	Body    []byte
}

// HTTP has the host send a request. A status such as 404 is no error. On other
// Extism hosts, a request that fails ends the call.
func HTTP(r Request) (Response, error) { return httpRequest(r) }
