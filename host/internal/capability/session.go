// Package capability decides what a call may do outside its sandbox, and
// records what it asked for.
package capability

import (
	"github.com/airlock/airlock/host/internal/abi"
)

// Session is the abi.World of one call. It grants nothing.
type Session struct{ Trace }

// Do implements abi.World.
func (s *Session) Do(r abi.Request) abi.Reply {
	e := abi.Event{Kind: abi.KindFunc, Detail: "nothing is granted"}
	switch {
	case r.File != nil:
		e.Kind, e.Op, e.Target = abi.KindFile, string(r.File.Op), r.File.Path
	case r.HTTP != nil:
		e.Kind, e.Op, e.Target = abi.KindHTTP, r.HTTP.Method, r.HTTP.URL
	case r.State != nil:
		e.Kind, e.Op, e.Target = abi.KindState, string(r.State.Op), r.State.Key
	}
	return s.Deny(e)
}
