package abi

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"strings"
)

var le = binary.LittleEndian

// lastErrorKey is a config key whose value is the reason why the latest HTTP,
// state, model or tool operation failed. Extism has no call for that, and a
// plugin that asks in this way still runs on Extism's hosts.
const lastErrorKey = "airlock:error"

var extismFuncs = map[string]def{
	"alloc":         {"I:I", func(e *Env, a []uint64) uint64 { return e.alloc(a[0]) }},
	"free":          {"I", func(e *Env, a []uint64) uint64 { e.free(a[0]); return 0 }},
	"length":        {"I:I", blockLength},
	"length_unsafe": {"I:I", blockLength},
	"memory_bytes":  {":I", func(e *Env, _ []uint64) uint64 { return uint64(len(e.kernel.bytes)) }},
	"reset":         {"", resetKernel},

	"load_u8":   {"I:i", func(e *Env, a []uint64) uint64 { return uint64(e.at(a[0], 1)[0]) }},
	"load_u64":  {"I:I", func(e *Env, a []uint64) uint64 { return le.Uint64(e.at(a[0], 8)) }},
	"store_u8":  {"Ii", func(e *Env, a []uint64) uint64 { e.at(a[0], 1)[0] = byte(a[1]); return 0 }},
	"store_u64": {"II", func(e *Env, a []uint64) uint64 { le.PutUint64(e.at(a[0], 8), a[1]); return 0 }},

	"input_offset":   {":I", func(e *Env, _ []uint64) uint64 { return e.input.offset }},
	"input_length":   {":I", func(e *Env, _ []uint64) uint64 { return e.input.length }},
	"input_load_u8":  {"I:i", func(e *Env, a []uint64) uint64 { return e.inputWord(a[0]) & 0xff }},
	"input_load_u64": {"I:I", func(e *Env, a []uint64) uint64 { return e.inputWord(a[0]) }},
	"input_set":      {"II", setInput},

	"output_offset": {":I", func(e *Env, _ []uint64) uint64 { return e.output.offset }},
	"output_length": {":I", func(e *Env, _ []uint64) uint64 { return e.output.length }},
	"output_set":    {"II", setOutput},
	"error_get":     {":I", func(e *Env, _ []uint64) uint64 { return e.errorBlock }},
	"error_set":     {"I", func(e *Env, a []uint64) uint64 { e.block(a[0]); e.errorBlock = a[0]; return 0 }},

	"config_get": {"I:I", getConfig},
	"var_get":    {"I:I", getVar},
	"var_set":    {"II", setVar},

	"http_request":     {"II:I", httpRequest},
	"http_status_code": {":i", func(e *Env, _ []uint64) uint64 { return uint64(e.http.Number) }},
	"http_headers":     {":I", httpHeaders},

	"get_log_level": {":i", func(*Env, []uint64) uint64 { return 0 }}, // trace: every line is wanted
	"log_trace":     logAt("trace"),
	"log_debug":     logAt("debug"),
	"log_info":      logAt("info"),
	"log_warn":      logAt("warn"),
	"log_error":     logAt("error"),
}

func blockLength(e *Env, a []uint64) uint64 { return e.kernel.span(a[0]).length }

func resetKernel(e *Env, _ []uint64) uint64 {
	e.kernel.reset()
	e.input, e.output, e.errorBlock = span{}, span{}, 0
	return 0
}

// inputWord reads eight bytes of the input. Past its end they are zero.
func (e *Env) inputWord(offset uint64) uint64 {
	var word [8]byte
	copy(word[:], e.kernel.view(e.input)[min(offset, e.input.length):])
	return le.Uint64(word[:])
}

func setInput(e *Env, a []uint64) uint64 {
	e.at(a[0], a[1])
	e.input = span{a[0], a[1]}
	return 0
}

func setOutput(e *Env, a []uint64) uint64 {
	e.at(a[0], a[1])
	e.checkOutput(a[1])
	e.output = span{a[0], a[1]}
	return 0
}

// maxKey is the size of the longest key of a config value or a var, and of
// the longest name of a model or tool.
const maxKey = 64 << 10

func (e *Env) key(data []byte) string {
	if len(data) > maxKey {
		e.stop(Failf(CodeBudget, "it used a key of %d bytes: the limit is %s", len(data), Size(maxKey)))
	}
	return string(data)
}

func getConfig(e *Env, a []uint64) uint64 {
	key := e.key(e.block(a[0]))
	if key == lastErrorKey && e.lastErr != nil {
		return e.newBlock([]byte(e.lastErr.Code + ": " + e.lastErr.Message))
	}
	return e.newBlock([]byte(e.setup.Config[key]))
}

func getVar(e *Env, a []uint64) uint64 {
	return e.newBlock(e.state(StateRequest{Op: StateGet, Key: e.key(e.take(a[0]))}).Data)
}

func setVar(e *Env, a []uint64) uint64 {
	r := StateRequest{Op: StateSet, Key: e.key(e.take(a[0])), Value: e.take(a[1])}
	if a[1] == 0 {
		r.Op = StateDelete
	}
	e.state(r)
	return 0
}

func (e *Env) state(r StateRequest) Reply {
	reply := e.do(Request{State: &r})
	e.lastErr = reply.Err
	return reply
}

// maxRequestHead is the size of the largest method, URL and headers, as JSON.
const maxRequestHead = 256 << 10

func httpRequest(e *Env, a []uint64) uint64 {
	var head struct {
		URL, Method string
		Headers     map[string]string
		// Catch makes a failure return status 0, where Extism ends the call.
		Catch bool
	}
	encoded := e.take(a[0])
	if len(encoded) > maxRequestHead {
		e.stop(Failf(CodeBudget, "the URL and headers of its HTTP request are over the limit of %s", Size(maxRequestHead)))
	}
	if err := json.Unmarshal(encoded, &head); err != nil {
		e.trap("its HTTP request is not valid: %v", err)
	}
	method := strings.ToUpper(cmp.Or(head.Method, "GET"))
	reply := e.do(Request{HTTP: &HTTPRequest{method, head.URL, head.Headers, e.take(a[1])}})
	e.http, e.lastErr = Reply{Number: reply.Number, Headers: reply.Headers}, reply.Err
	if reply.Err != nil && !head.Catch {
		e.stop(reply.Err)
	}
	return e.newBlock(reply.Data)
}

func httpHeaders(e *Env, _ []uint64) uint64 {
	if e.http.Headers == nil {
		return 0
	}
	encoded, _ := json.Marshal(e.http.Headers) // a map of strings always encodes
	return e.newBlock(encoded)
}

func logAt(level string) def {
	return def{"I", func(e *Env, a []uint64) uint64 {
		e.log(level, e.take(a[0]))
		return 0
	}}
}
