package improve

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/term"
)

// purse is the model.Account that pays for every request of a run. What a request could
// take is written down before it is sent, so a run that is killed has paid for it.
type purse struct {
	limit model.Usage
	write func(context.Context, model.Usage) error

	mu       sync.Mutex
	spent    model.Usage
	reserved model.Usage   // by the requests in flight
	inFlight int           // how many those are
	settled  chan struct{} // closed when one of them ends
	written  model.Usage
	withheld model.Usage
	refusal  ending // the first
	refusals int
}

func plus(a, b model.Usage) model.Usage {
	return model.Usage{Tokens: a.Tokens + b.Tokens, Cost: a.Cost + b.Cost}
}

func minus(a, b model.Usage) model.Usage {
	return model.Usage{Tokens: a.Tokens - b.Tokens, Cost: a.Cost - b.Cost}
}

func larger(a, b model.Usage) model.Usage {
	return model.Usage{Tokens: max(a.Tokens, b.Tokens), Cost: max(a.Cost, b.Cost)}
}

func within(a, limit model.Usage) bool { return larger(a, limit) == limit }

// Reserve waits if only other requests stand in its way, since they tend to take far less
// than they could.
func (p *purse) Reserve(ctx context.Context, most model.Usage) (settle func(took model.Usage), err error) {
	for {
		wait, err := p.tryReserve(ctx, most)
		if err != nil {
			return nil, err
		} else if wait == nil {
			return func(took model.Usage) { p.settle(most, took) }, nil
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *purse) tryReserve(ctx context.Context, most model.Usage) (wait <-chan struct{}, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit, alone := minus(p.limit, p.withheld), plus(p.spent, most)
	total := plus(alone, p.reserved)
	switch {
	case !within(alone, limit):
		refusal := p.refuse(most, alone.Tokens > limit.Tokens)
		p.refusal, p.refusals = cmp.Or(p.refusal, refusal), p.refusals+1
		return nil, fmt.Errorf("%w: %s", model.ErrBudget, refusal.problem)
	case !within(total, limit):
		if p.settled == nil {
			p.settled = make(chan struct{})
		}
		return p.settled, nil
	case !within(total, p.written):
		total = larger(total, p.written)
		if err := p.write(ctx, total); err != nil {
			return nil, fmt.Errorf("%w: its cost cannot be written down: %w", model.ErrUnavailable, err)
		}
		p.written = total
	}
	p.reserved = plus(p.reserved, most)
	p.inFlight++
	return nil, nil
}

func (p *purse) refuse(most model.Usage, tokens bool) ending {
	stop, show := StopCost, func(u model.Usage) string { return term.Dollars(u.Cost) }
	if tokens {
		stop, show = StopTokens, func(u model.Usage) string { return term.Grouped(u.Tokens) + " tokens" }
	}
	problem := fmt.Sprintf("it had used %s of %s, and the next request could take %s", show(p.spent), show(p.limit), show(most))
	if p.withheld.Tokens > 0 {
		problem += ", with " + show(p.withheld) + " held back for the gate"
	}
	return ending{stop, problem}
}

func (p *purse) settle(most, took model.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spent, p.reserved = plus(p.spent, took), minus(p.reserved, most)
	if p.inFlight--; p.inFlight == 0 {
		p.reserved = model.Usage{} // and not what rounding has left
	}
	if p.settled != nil {
		close(p.settled)
		p.settled = nil
	}
}

// balance returns what is spent, for the caller to write down before the next request.
func (p *purse) balance() model.Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.written = plus(p.spent, p.reserved)
	return p.written
}

// withhold keeps a part of the limit, at most half, from requests until the next call.
func (p *purse) withhold(u model.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.withheld = model.Usage{Tokens: min(u.Tokens, p.limit.Tokens/2), Cost: min(u.Cost, p.limit.Cost/2)}
}

// refused returns why a request was refused, if one was.
func (p *purse) refused() ending {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refusal
}

// totals returns what the requests that have ended took, and how many were refused.
func (p *purse) totals() (spent model.Usage, refusals int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.spent, p.refusals
}
