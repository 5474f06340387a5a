// Package capability decides what a call may do outside its sandbox, and
// records what it asked for.
package capability

import (
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/trace"
)

// Session is the abi.World of one call. It grants nothing.
type Session struct{ trace.Trace }

// Do implements abi.World.
func (s *Session) Do(r abi.Request) abi.Reply { return s.Refuse(r.Event(), "nothing is granted") }
