package compare

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/tape"
	"github.com/airlock/airlock/host/internal/tool"
)

// InOutage reports whether a call failed while something that it needed was down: the
// upstream whose tool it is, or a server, model or upstream that it asked.
func InOutage(o tool.Outcome) bool {
	if o.Status != tool.Failed && o.Status != tool.InvalidResult {
		return false
	}
	return unavailable(o) || slices.ContainsFunc(o.Trace, func(e host.Event) bool {
		return serverWasDown(e) || e.Kind == abi.KindModel && e.Failed
	}) || calleeWasDown(o.Tape)
}

// serverWasDown reports whether a request got no reply, or one that says to come back
// later. Any two versions agree on failing then, which is no evidence for either.
func serverWasDown(e host.Event) bool {
	if e.Kind != "http" || !e.Failed {
		return false
	}
	var status int
	_, err := fmt.Sscanf(e.Detail, "status %d,", &status)
	return err != nil || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// calleeWasDown counts a tool that the caller's time ran out on, which left no reply.
func calleeWasDown(public *host.Tape) bool {
	t, _ := tape.Of(public) // a damaged one is empty
	return slices.ContainsFunc(t.Exchanges, func(x tape.Exchange) bool {
		return x.Kind == abi.KindTool && (x.Reply == nil || x.Reply.Failure != nil && x.Reply.Failure.Code == string(tool.CodeUnavailable))
	})
}

func unavailable(o tool.Outcome) bool { return codeOf(o) == tool.CodeUnavailable }
