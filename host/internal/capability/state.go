package capability

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	"github.com/airlock/airlock/host/internal/abi"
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
	values  map[string][]byte
	size    int64
	changed bool
	first   abi.Event // one denial stands for every use
	unlock  func()    // set if the copy is to be saved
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
	values, err := s.policy.State.Load(s.timed)
	maps.Copy(s.state.values, values)
	for key, value := range values {
		s.state.size += sizeOf(key, value)
	}
	return err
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
