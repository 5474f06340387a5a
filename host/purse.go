package host

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/airlock/airlock/host/internal/abi"
)

// lane is a set of calls that wait only for each other. Dry runs are kept from
// holding up live calls, and a call from holding up those that it is waiting for.
type lane struct {
	dryRun bool
	depth  int
}

// purses hold the bytes that the calls of each lane may take.
type purses map[lane]*semaphore.Weighted

func newPurses(size int64) purses {
	p := purses{}
	for depth := range MaxDepth + 1 {
		p[lane{false, depth}], p[lane{true, depth}] = semaphore.NewWeighted(size), semaphore.NewWeighted(size)
	}
	return p
}

// enter waits for the memory of one call. It waits for the plugin's own share
// first, so that a busy plugin's queue does not stand before other plugins' calls.
func (p *Plugin) enter(ctx context.Context, dryRun bool) (lane, error) {
	l := lane{dryRun, abi.Depth(ctx)}
	if l.depth > MaxDepth {
		return l, &Error{CodeBudget, fmt.Sprintf("tool calls are nested deeper than the limit of %d", MaxDepth)}
	}
	if err := p.share[l].Acquire(ctx, p.memory); err != nil {
		return l, err
	}
	if err := p.host.memory[l].Acquire(ctx, p.memory); err != nil {
		p.share[l].Release(p.memory)
		return l, err
	}
	if !p.admit(l) {
		p.refund(l)
		return l, ErrClosed
	}
	return l, nil
}

// admit counts a call as in flight. While Close waits for those, only the calls
// that they make are let in.
func (p *Plugin) admit(l lane) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closing && (l.depth == 0 || p.calls == 0) {
		return false
	}
	p.calls++
	return true
}

func (p *Plugin) leave(l lane) {
	p.mu.Lock()
	if p.calls--; p.calls == 0 {
		p.quiet.Broadcast()
	}
	p.mu.Unlock()
	p.refund(l)
}

func (p *Plugin) refund(l lane) {
	p.host.memory[l].Release(p.memory)
	p.share[l].Release(p.memory)
}

// drain returns once no call is in flight, and none can be.
func (p *Plugin) drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.closing = true; p.calls > 0; {
		p.quiet.Wait()
	}
}
