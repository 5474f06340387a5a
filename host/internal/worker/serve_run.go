package worker

import (
	"context"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/engine"
)

// serverRun is a job as the worker sees it, and the World of its calls.
type serverRun struct {
	server  *server
	job     uint64
	ctx     context.Context
	cancel  context.CancelFunc
	replies chan abi.Reply
	frames  []byte // notes, which wait for the next request or result
}

// dispatch begins a run, or passes a message to one that has not yet ended.
func (s *server) dispatch(m *message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r := s.runs[m.job]; {
	case m.kind == kindRun:
		r = &serverRun{server: s, job: m.job, replies: make(chan abi.Reply, 1)}
		r.ctx, r.cancel = context.WithCancel(context.Background())
		s.runs[m.job] = r
		go r.run(m.calls, m.quiet)
	case r == nil:
	case m.kind == kindReply:
		r.replies <- m.reply
	default:
		r.cancel()
	}
}

// run makes the calls in turn. In a quiet run nobody waits for a single result, so
// they leave together; and a call's time is what it used, not what it waited.
func (r *serverRun) run(calls []engine.Request, quiet bool) {
	allowed := allowance(r.server.limits, calls)
	r.server.heap.allow(allowed)
	defer r.server.heap.allow(-allowed)
	for i, call := range calls {
		out := r.call(call, quiet)
		r.add(&message{
			kind: kindResult, output: out.Output, failure: sendable(out.Err),
			fuel: out.Fuel, memory: out.Memory, elapsed: out.Elapsed, start: out.Start,
		})
		if !quiet || i == len(calls)-1 || len(r.frames) >= pipeSize {
			r.flush()
		}
	}
	r.cancel()
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	delete(r.server.runs, r.job)
}

func (r *serverRun) call(call engine.Request, quiet bool) abi.Outcome {
	if err := r.ctx.Err(); err != nil {
		return abi.Outcome{Err: err}
	}
	if !quiet {
		return r.server.plugin.Load().Call(r.ctx, call, r)
	}
	before := confine.OwnCPU()
	out := r.server.plugin.Load().Call(r.ctx, call, r)
	out.Elapsed = min(out.Elapsed, confine.OwnCPU()-before)
	return out
}

func (r *serverRun) add(m *message) {
	m.job = r.job
	r.frames = m.appendTo(r.frames)
}

func (r *serverRun) flush() {
	r.server.write(r.frames)
	r.frames = r.frames[:0]
}

func (r *serverRun) Note(e abi.Event) { r.add(&message{kind: kindNote, note: e}) }

func (r *serverRun) Do(request abi.Request) abi.Reply {
	// Only a function that is passed one block many times can be over the limit.
	if limit := r.server.limits.Memory; request.Func != nil && argsSize(request.Func.Args) > limit {
		return abi.Reply{Stop: abi.Failf(abi.CodeMemory, "the arguments that it passed the host are over its memory limit of %s", abi.Size(limit))}
	}
	r.add(&message{kind: kindAsk, request: request})
	r.flush()
	select {
	case reply := <-r.replies:
		return reply
	case <-r.ctx.Done():
		return abi.Reply{Stop: sendable(r.ctx.Err())}
	}
}

func argsSize(args []abi.Value) (size int64) {
	for _, arg := range args {
		size += int64(len(arg.Bytes))
	}
	return size
}
