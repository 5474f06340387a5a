package tape

import (
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/replay"
)

// Overflow is the miss that stands for all that an incomplete tape lacks.
var Overflow = abi.Dropped("tape", "the tape is incomplete: its call went past "+abi.Size(MaxSize)+", or a file came or went under it")

// Missed is host.Tape.Missed.
func (t *Tape) Missed() []abi.Event {
	if t.Incomplete && !slices.Contains(t.Misses, Overflow) {
		return append(slices.Clip(t.Misses), Overflow)
	}
	return t.Misses
}

// Writes is host.Tape.Writes.
func (t *Tape) Writes() (writes []Write) {
	for _, x := range t.Exchanges {
		if !x.Write || x.Reply != nil && x.Reply.Barred != "" {
			continue
		}
		if canonical, err := jsonx.Canonical(x.Body); err == nil {
			x.Body = canonical
		}
		writes = append(writes, Write{x.Kind, x.Op, x.Target, x.Body})
	}
	return append(writes, t.Changes...)
}

// Recordings is host.Tape.Recordings.
func (t *Tape) Recordings() (all []replay.Recording) {
	asked := map[[3]string]int{}
	for _, x := range t.Exchanges {
		asked[[3]string{x.Kind, x.Op, x.Target}]++
	}
	for _, x := range t.Exchanges {
		if x.Kind != abi.KindHTTP && x.Kind != abi.KindTool || x.Reply == nil || x.Reply.Barred != "" {
			continue
		}
		r := x.recording()
		if len(x.Body) > 0 && (!x.Write || asked[[3]string{x.Kind, x.Op, x.Target}] > 1) {
			r.Request = x.Body
		}
		all = append(all, r)
	}
	return all
}

func (x Exchange) recording() replay.Recording {
	r := replay.Recording{Status: int(x.Reply.Number), Headers: x.Reply.Headers, Body: x.Reply.Body}
	if x.Kind == abi.KindTool {
		r.Tool = x.Target
	} else {
		r.Method, r.URL = x.Op, x.Target
	}
	if x.Reply.Failure != nil {
		r.Error = x.Reply.Failure.Message
	}
	return r
}
