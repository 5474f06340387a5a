package compare

import (
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/record"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// quoter gives the data of real calls as far as the operator lets it be kept.
type quoter struct {
	redactor record.Redactor
	silent   bool // calls are not recorded
	// args are redacted along with each text, so that what a rule hides there is
	// hidden where the tool repeats it.
	args    []byte
	private func(tool string) bool // may be nil
}

func (c *Comparer) quoter(call *Call) quoter {
	return quoter{c.Record.Redact, c.Record.Off || c.Tool.Private, call.Args, c.Private}
}

// name is for the paths of fields and the host's own messages, without which
// nothing could be told.
func (q quoter) name(s string) string { return q.redactor.Text(s) }

func (q quoter) text(s string) string {
	if q.silent {
		return ""
	}
	return q.redactor.Call(store.Call{Args: q.args, Message: s}).Message
}

func (q quoter) value(data []byte) string {
	if q.silent {
		return ""
	}
	return string(q.redactor.Call(store.Call{Args: q.args, Output: data}).Output)
}

func (q quoter) answer(o tool.Outcome) string {
	if o.Error != nil {
		return strings.TrimSuffix(string(o.Error.Code)+": "+q.text(o.Error.Message), ": ")
	}
	return q.value(o.Value)
}

// write describes the nth of some writes, which may be past their end.
func (q quoter) write(writes []host.Write, n int) string {
	if n >= len(writes) {
		return "no such write"
	}
	w := writes[n]
	if w.Kind == "tool" && q.private != nil && q.private(w.Target) {
		w.Body = nil
	}
	return strings.TrimSpace(strings.Join([]string{w.Kind, w.Op, q.text(w.Target), q.value(w.Body)}, " "))
}
