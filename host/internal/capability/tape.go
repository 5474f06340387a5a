package capability

import (
	"bytes"
	"errors"
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/tape"
)

// exchange is answer, on tape.
func (s *Session) exchange(e abi.Event, r abi.ServiceRequest) (reply abi.Reply) {
	s.deck.Exchange(s.taped(e, r, bytes.Clone(r.Body)), func() *tape.Reply {
		var a *Answer
		if reply, a = s.answer(e, r); a == nil {
			return nil
		}
		return s.heard(e, *a)
	})
	return reply
}

func (s *Session) taped(e abi.Event, r abi.ServiceRequest, body []byte) tape.Request {
	return tape.Request{Kind: e.Kind, Op: e.Op, Target: r.Name, Body: body, Write: s.writes(r)}
}

// heard is what a tape keeps of an answer. It keeps no failure that belongs to
// this call alone: of the host, of time, or of a model, which can be asked again.
func (s *Session) heard(e abi.Event, a Answer) *tape.Reply {
	if a.Err == nil {
		return &tape.Reply{Body: bytes.Clone(a.Body)}
	}
	if failure, ok := errors.AsType[*abi.Failure](a.Err); ok && e.Kind == abi.KindTool && s.timed.Err() == nil {
		return &tape.Reply{Failure: failure}
	}
	return nil
}

// follow answers from the followed tape. What that answers costs nothing.
func (s *Session) follow(e abi.Event, r abi.ServiceRequest) (abi.Reply, *Answer) {
	asked := s.taped(e, r, r.Body)
	var a Answer
	switch played := s.deck.Play(asked); {
	case played != nil && played.Failure != nil:
		a.Err = played.Failure
	case played != nil:
		a.Body = played.Body
	case asked.Write || s.deck.Only && r.Op == abi.CallTool:
		s.deck.Miss(e)
		return s.Refuse(e, tape.Unrecorded), nil
	default:
		a = s.ask(r)
	}
	e.Captured = asked.Write
	return s.settle(e, r, a), &a
}

// exchangeFunc is callFunc, on tape. A function has no way to deny, so one that is
// read-only is called whenever the followed tape lacks its result.
func (s *Session) exchangeFunc(e abi.Event, f Func, args []abi.Value) (reply abi.Reply) {
	asked := tape.Request{Kind: e.Kind, Op: e.Op, Target: f.Name, Body: f.describe(args), Write: !f.readOnly}
	s.deck.Exchange(asked, func() *tape.Reply {
		if played := s.deck.Play(asked); played != nil {
			reply, e.Failed = abi.Reply{Number: played.Number, Data: played.Body, Err: played.Failure}, played.Failure != nil
			s.Record(e)
		} else if reply = s.callFunc(e, f, args); s.deck.Follow != nil && asked.Write {
			s.deck.Miss(e)
		}
		if reply.Stop != nil {
			return nil
		}
		return &tape.Reply{Number: reply.Number, Body: bytes.Clone(reply.Data), Failure: reply.Err}
	})
	return reply
}

// endTape completes the call's tape, once the call is released.
func (s *Session) endTape(start abi.Instant, succeeded bool) {
	t := s.deck.Record
	if t.Start = start; start == 0 { // it never ran, or its worker did not answer
		t.Start = abi.Now()
	}
	if s.deck.Follow != nil && s.deck.Follow.Incomplete {
		t.Misses = slices.Insert(t.Misses, 0, tape.Overflow)
	}
	if s.state != nil && succeeded {
		for _, w := range s.state.net {
			t.AddChange(w)
		}
	}
}
