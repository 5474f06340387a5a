package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

func logLine(message string) { extismLogInfo(store([]byte(message))) }

func traceStep(name string, value []byte) { airlockStep(store([]byte(name)), store(value)) }

func configValue(key string) (string, bool) {
	name := store([]byte(key))
	value := take(extismConfigGet(name))
	extismFree(name)
	return string(value), value != nil
}

// lastError asks why the latest operation failed.
func lastError() error {
	text, failed := configValue("airlock:error")
	if !failed {
		return nil
	}
	code, message, _ := strings.Cut(text, ": ")
	if before, after, ok := strings.Cut(message, " denied: "); ok && code == "denied" {
		return fmt.Errorf("%s %w: %s", before, ErrDenied, after)
	}
	return errors.New(message)
}

func getVar(key string) ([]byte, error) { return take(extismVarGet(store([]byte(key)))), lastError() }

func setVar(key string, value []byte) error {
	extismVarSet(store([]byte(key)), store(value))
	return lastError()
}

func complete(model string, body []byte) ([]byte, error) {
	return take(airlockComplete(store([]byte(model)), store(body))), lastError()
}

func embedTexts(model string, body []byte) ([]byte, error) {
	return take(airlockEmbed(store([]byte(model)), store(body))), lastError()
}

func callTool(name string, args []byte) ([]byte, error) {
	return take(airlockCallTool(store([]byte(name)), store(args))), lastError()
}

func httpRequest(r Request) (Response, error) {
	head, _ := json.Marshal(struct { // strings always encode
		URL     string            `json:"url"`
		Method  string            `json:"method,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
		Catch   bool              `json:"catch"` // tell of a failure, rather than end the call
	}{r.URL, r.Method, r.Headers, true})
	response := Response{Body: take(extismHTTPRequest(store(head), store(r.Body)))}
	response.Status = int(extismHTTPStatusCode())
	_ = json.Unmarshal(take(extismHTTPHeaders()), &response.Headers) // a host may keep them back
	return response, lastError()
}

// take copies a block out of the host's memory, and frees it. No block is nil.
func take(block uint64) []byte {
	if block == 0 {
		return nil
	}
	b := make([]byte, extismLength(block))
	load(b, block, extismLoadU64, extismLoadU8)
	extismFree(block)
	return b
}

//go:wasmimport extism:host/env free
func extismFree(block uint64)

//go:wasmimport extism:host/env config_get
func extismConfigGet(key uint64) uint64

//go:wasmimport extism:host/env log_info
func extismLogInfo(block uint64)

//go:wasmimport extism:host/env var_get
func extismVarGet(key uint64) uint64

//go:wasmimport extism:host/env var_set
func extismVarSet(key, value uint64)

//go:wasmimport extism:host/env http_request
func extismHTTPRequest(head, body uint64) uint64

//go:wasmimport extism:host/env http_status_code
func extismHTTPStatusCode() int32

//go:wasmimport extism:host/env http_headers
func extismHTTPHeaders() uint64

//go:wasmimport airlock:host/v1 step
func airlockStep(name, value uint64)

//go:wasmimport airlock:host/v1 complete
func airlockComplete(model, body uint64) uint64

//go:wasmimport airlock:host/v1 embed
func airlockEmbed(model, body uint64) uint64

//go:wasmimport airlock:host/v1 call_tool
func airlockCallTool(name, args uint64) uint64
