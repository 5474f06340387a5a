// Package record keeps served calls and the feedback on them: it redacts them,
// writes them behind the requests, and removes them when their time is up.
package record

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

// Mask stands where something was redacted.
const Mask = "[redacted]"

// Redactor applies the rules of server.record.redact: make one by conversion. It
// never changes what it is given, and is safe for concurrent use. It does not see
// through encodings other than JSON's, such as base64.
type Redactor []config.Redaction

// Bytes redacts JSON, which stays JSON, or any other text.
func (r Redactor) Bytes(data []byte) []byte {
	if len(r) == 0 {
		return data
	}
	p := pass{rules: r}
	p.learn(data)
	return p.bytes(data)
}

// Text is Bytes for a string.
func (r Redactor) Text(text string) string { return string(r.Bytes([]byte(text))) }

// Call redacts every part of a call. A value that a key or path hides in one part
// is also hidden where another quotes it, as an error or a URL may.
func (r Redactor) Call(c store.Call) store.Call {
	if len(r) == 0 {
		return c
	}
	p := pass{rules: r}
	p.learn(append(exchanged(c.Tape), c.Args, c.Output)...)
	c.Args, c.Output, c.Message = p.bytes(c.Args), p.bytes(c.Output), p.string(c.Message)
	c.Flags, c.Trace = slices.Clone(c.Flags), slices.Clone(c.Trace)
	for i, flag := range c.Flags {
		c.Flags[i] = p.string(flag)
	}
	for i := range c.Trace {
		e := &c.Trace[i]
		e.Target, e.Detail = p.string(e.Target), p.string(e.Detail)
	}
	c.Tape = c.Tape.Redact(p.bytes)
	c.Redacted = c.Redacted || p.changed
	return c
}

// exchanged lists the bodies on a tape, and its headers as JSON: Tape.Redact shows a
// header's value without its name.
func exchanged(tape *host.Tape) (parts [][]byte) {
	for _, r := range tape.Recordings() {
		headers, _ := json.Marshal(r.Headers) // strings always encode
		parts = append(parts, r.Request, r.Body, headers)
	}
	return parts
}

// Feedback redacts feedback.
func (r Redactor) Feedback(f store.Feedback) store.Feedback {
	p := pass{rules: r}
	p.learn(f.Correction)
	correction := json.RawMessage(p.bytes(f.Correction))
	f.Redacted = !bytes.Equal(correction, f.Correction)
	f.Correction, f.Comment, f.User = correction, p.string(f.Comment), p.string(f.User)
	return f
}
