package shadow

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// What one candidate may have waiting.
const (
	maxCalls = 1024
	maxBytes = 32 << 20
)

// Queue feeds one candidate, one call at a time. So a candidate that spins costs
// at most one core, and holds up only itself.
type Queue struct {
	mirror    *Mirror
	candidate string
	await     Await
	rehearse  Rehearse
	cancel    context.CancelFunc
	done      chan struct{}
	dropped   atomic.Int64 // since the last warning

	mu     sync.Mutex
	calls  chan call
	bytes  int
	sealed bool
}

// call is a served call, with no more of it than a comparison needs.
type call struct {
	args   []byte
	live   string // the version that answered
	answer answer
	didIO  bool
}

func (c call) size() int { return len(c.args) + len(c.answer.text) }

func isIO(e host.Event) bool { return !e.Denied && e.Kind != "log" && e.Kind != "step" }

// Await waits until a candidate is loaded, or ctx ends.
type Await func(ctx context.Context) (*tool.Tool, error)

// Rehearse makes a dry run of the live version with this ID.
type Rehearse func(ctx context.Context, live string, args []byte) (tool.Outcome, error)

// Open starts a queue for the candidate with this ID. It takes calls at once,
// so that none is missed while the candidate loads.
func (m *Mirror) Open(candidate string, await Await, rehearse Rehearse) *Queue {
	ctx, cancel := context.WithCancel(context.Background())
	q := &Queue{mirror: m, candidate: candidate, await: await, rehearse: rehearse, cancel: cancel, done: make(chan struct{}), calls: make(chan call, maxCalls)}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queues[q] = true
	go q.work(ctx)
	return q
}

// Offer queues a call that the version live has answered, or drops it if the
// queue is full. It never waits. Arguments that the live version refused say
// nothing about a candidate, and are ignored. The queue keeps args and outcome,
// so do not change them.
func (q *Queue) Offer(args []byte, live string, outcome tool.Outcome) {
	if outcome.Status == tool.InvalidArguments {
		return
	}
	c := call{args, live, answerOf(outcome), slices.ContainsFunc(outcome.Trace, isIO)}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.sealed || len(q.calls) == maxCalls || q.bytes+c.size() > maxBytes {
		q.dropped.Add(1)
		return
	}
	q.bytes += c.size()
	q.calls <- c
}

// Close stops the call that is running and forgets those that wait. When it
// returns, the candidate is no longer in use.
func (q *Queue) Close() {
	q.seal()
	q.cancel()
	<-q.done
	q.mirror.mu.Lock()
	defer q.mirror.mu.Unlock()
	delete(q.mirror.queues, q)
}

// seal lets work end once the queue is empty.
func (q *Queue) seal() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.sealed {
		q.sealed = true
		close(q.calls)
	}
}

func (q *Queue) work(ctx context.Context) {
	defer close(q.done)
	for c := range q.calls {
		if err := q.repeat(ctx, c); err != nil {
			q.dropped.Add(1)
			if ctx.Err() == nil {
				q.mirror.log.Error("cannot mirror a call", "version", q.candidate, "error", err)
			}
		}
		q.mu.Lock()
		q.bytes -= c.size()
		q.mu.Unlock()
	}
}

// repeat makes a call on the candidate. Its error is not the candidate's fault.
func (q *Queue) repeat(ctx context.Context, c call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	candidate, err := q.await(ctx)
	if err != nil {
		return err
	}
	alone := q.mirror.rollout.Project.Alone
	outcome, err := candidate.Call(alone(ctx), c.args, &host.CallOptions{DryRun: true})
	if err != nil {
		return err
	}
	answer := answerOf(outcome)
	if c.didIO && !answer.agrees(c.answer) {
		// The served call has changed what the candidate found, and its own writes
		// got real answers. So hold the candidate to a dry run of the live version.
		if outcome, err = q.rehearse(alone(ctx), c.live, c.args); err != nil {
			return err
		}
		c.answer = answerOf(outcome)
	}
	q.mirror.tally.add(store.Pair{Candidate: q.candidate, Live: c.live}, c.args, c.answer, answer)
	return nil
}
