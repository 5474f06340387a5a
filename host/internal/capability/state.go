package capability

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/tape"
	"github.com/airlock/airlock/host/internal/trace"
)

// State is host.State.
type State interface {
	Lock(ctx context.Context) (unlock func(), err error)
	Load(ctx context.Context) (map[string][]byte, error)
	Save(ctx context.Context, values map[string][]byte) error
}

// entryCost is what a key counts for against the quota, beside its bytes.
const entryCost = 32

// stateCall is a call's own copy of the state.
type stateCall struct {
	found, values map[string][]byte
	size          int64
	changed       bool
	// blind says that it may not load the state, and knows only what it has written.
	// Then found has the keys that it deleted, which may have been there.
	blind  bool
	first  abi.Event    // one denial stands for every use
	unlock func()       // set if the copy is to be saved
	net    []tape.Write // its net effect, once it is released
}

func (c *stateCall) knows(key string) bool {
	_, set := c.values[key]
	_, deleted := c.found[key]
	return !c.blind || set || deleted
}

// changes is the net effect on each key.
func (c *stateCall) changes() (net []tape.Write) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(c.found)), maps.Keys(c.values))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		old, had := c.found[key]
		switch value, has := c.values[key]; {
		case has && (!had || !bytes.Equal(value, old)):
			net = append(net, tape.Write{Kind: abi.KindState, Op: string(abi.StateSet), Target: key, Body: value})
		case !has:
			net = append(net, tape.Write{Kind: abi.KindState, Op: string(abi.StateDelete), Target: key})
		}
	}
	return net
}

// release may be called again, and then does nothing.
func (c *stateCall) release(keepNet bool) {
	if c.unlock != nil {
		c.unlock()
	}
	if keepNet && c.changed {
		c.net = c.changes()
	}
	*c = stateCall{net: c.net}
}

func sizeOf(key string, value []byte) int64 { return int64(entryCost + len(key) + len(value)) }

// openState takes the lock from a live call's first use of the state to its end.
// Retrying on a conflict would need no lock, but would repeat the call's other
// effects.
func (s *Session) openState(first abi.Event) (err error) {
	s.state = &stateCall{first: first, values: map[string][]byte{}}
	if s.policy.State == nil {
		return nil
	}
	if !s.dryRun() {
		if s.state.unlock, err = s.policy.State.Lock(s.timed); err != nil {
			return err
		}
	}
	switch followed := s.deck.Follow; {
	case followed != nil && followed.State != nil:
		s.state.found = followed.State
	case followed != nil && s.deck.Only:
		s.state.blind, s.state.found = true, map[string][]byte{}
		return nil
	default:
		if s.state.found, err = s.policy.State.Load(s.timed); err != nil {
			return err
		}
	}
	for key, value := range s.state.found {
		s.state.values[key] = value
		s.state.size += sizeOf(key, value)
	}
	if s.deck.InUse() {
		s.deck.Record.SetState(maps.Clone(s.state.values))
	}
	return nil
}

// heldState is the context key that marks a policy's state as locked by a call
// further up. A call beneath it would wait for that lock until time ran out.
type heldState struct{ policy *Policy }

// markState adds that mark to the context of a service, if this call has the lock.
func (s *Session) markState(ctx context.Context) context.Context {
	if s.state == nil || s.state.unlock == nil {
		return ctx
	}
	return context.WithValue(ctx, heldState{s.policy}, true)
}

// doState lets a plugin with no grant keep values until its call ends, since
// Extism plugins also use vars as scratch space, and cannot be told of an error.
// The denial is still recorded, and Airlock's SDK reports it.
func (s *Session) doState(request abi.Request) (reply abi.Reply) {
	if s.state == nil {
		if !s.dryRun() && s.ctx.Value(heldState{s.policy}) != nil {
			return abi.Reply{Stop: abi.Failf(abi.CodePluginError, "its state is held by a call of the same tool that is waiting for this one")}
		}
		if err := s.openState(request.Event()); err != nil {
			return s.fail(fmt.Errorf("reading the plugin's state: %w", err))
		}
	}
	r, event, state := request.State, request.Event(), s.state
	if r.Op == abi.StateGet && !state.knows(r.Key) {
		s.deck.Miss(event)
		return s.Refuse(event, tape.Unrecorded)
	}
	old, found := state.values[r.Key]
	size := state.size
	if found {
		size -= sizeOf(r.Key, old)
	}
	switch r.Op {
	case abi.StateSet:
		if size += sizeOf(r.Key, r.Value); size > s.policy.StateQuota && size > state.size {
			return s.Spent(event, "state", abi.Size(s.policy.StateQuota))
		}
		state.values[r.Key], state.size, state.changed = bytes.Clone(r.Value), size, true
		event.Captured, event.Detail = s.dryRun(), fmt.Sprintf("%d bytes", len(r.Value))
	case abi.StateDelete:
		delete(state.values, r.Key)
		state.size, state.changed = size, state.changed || found
		if state.blind && s.deck.Record.Spend(entryCost+len(r.Key)) {
			state.found[r.Key], state.changed = nil, true
		}
		event.Captured = s.dryRun()
	}
	if s.policy.State == nil {
		reply = s.Deny(state.first, trace.GrantState, "")
	} else {
		s.Record(event)
	}
	if r.Op == abi.StateGet {
		reply.Data = old
	}
	return reply
}

func (s *Session) commitState() error {
	if s.state == nil || s.state.unlock == nil || !s.state.changed {
		return nil
	}
	if err := s.policy.State.Save(s.ctx, s.state.values); err != nil {
		return fmt.Errorf("saving the plugin's state: %w", err)
	}
	return nil
}
