package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Run is the account that some requests share. It is safe for concurrent use.
type Run struct {
	// Budget is the most that they may take together.
	Budget Usage
	// SetBy names what set the Budget, for the advice in an error.
	SetBy Settings
	// Parent, unless it is nil, must pay for every request too. See also ChargeTo.
	Parent Account
	// Cache may be nil. With Refresh it is written, and not read.
	Cache   Cache
	Refresh bool

	mu         sync.Mutex
	spent      Spent
	reserved   []Usage       // by the requests in flight
	settled    chan struct{} // closed when one of those ends
	faults     int
	firstFault error
}

// Settings name the keys or flags of a budget. Empty ones stand for the project's
// budget.tokens and budget.cost.
type Settings struct{ Tokens, Cost string }

// An Account is a budget that outlasts a run.
type Account interface {
	// Reserve sets aside the most that a request can take, until settle is told what
	// it took. If the account cannot pay, the error is an ErrBudget.
	Reserve(ctx context.Context, most Usage) (settle func(took Usage), err error)
}

// Spent is what a run has taken so far.
type Spent struct {
	Requests int64   `json:"requests"` // sent, failures and retries included
	Cached   int64   `json:"cached"`   // answered by the cache, for nothing
	Tokens   int64   `json:"tokens"`
	Cost     float64 `json:"cost"`
}

type runKey struct{}

// In returns a context whose requests the run pays for.
func (r *Run) In(ctx context.Context) context.Context { return context.WithValue(ctx, runKey{}, r) }

// RunOf returns the run that pays for a context's requests, or nil.
func RunOf(ctx context.Context) *Run {
	r, _ := ctx.Value(runKey{}).(*Run)
	return r
}

type accountKey struct{}

// ChargeTo returns a context in which an account takes the place of the run's Parent.
func ChargeTo(ctx context.Context, a Account) context.Context {
	return context.WithValue(ctx, accountKey{}, a)
}

// AccountOf returns what pays for a context's requests beside the run, or nil.
func (r *Run) AccountOf(ctx context.Context) Account {
	if a, ok := ctx.Value(accountKey{}).(Account); ok {
		return a
	}
	return r.Parent
}

// Spent returns the totals of the requests that have ended.
func (r *Run) Spent() Spent {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.spent
}

// Faults counts the requests that failed with ErrBudget or ErrUnavailable. What
// a plugin made of such a failure says nothing about the plugin.
func (r *Run) Faults() (n int, first error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.faults, r.firstFault
}

func (r *Run) noteFault(err error) {
	if !errors.Is(err, ErrBudget) && !errors.Is(err, ErrUnavailable) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.faults++; r.faults == 1 {
		r.firstFault = err
	}
}

func (r *Run) noteCached() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spent.Cached++
}

// reserve has the run and its parent set aside the most that a request can take, or
// else neither.
func (r *Run) reserve(ctx context.Context, most Usage) (settle func(took Usage), err error) {
	if err := r.reserveOwn(ctx, most); err != nil {
		return nil, err
	}
	settleParent := func(Usage) {}
	if parent := r.AccountOf(ctx); parent != nil {
		if settleParent, err = parent.Reserve(ctx, most); err != nil {
			r.settle(most, Usage{}, 0)
			return nil, err
		}
	}
	return func(took Usage) {
		settleParent(took)
		r.settle(most, took, 1)
	}, nil
}

// reserveOwn waits if only other reservations stand in its way, since they tend to
// take far less.
func (r *Run) reserveOwn(ctx context.Context, most Usage) error {
	for {
		settled, err := r.tryReserve(most)
		if settled == nil {
			return err
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Run) tryReserve(most Usage) (wait <-chan struct{}, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	total := most.plus(Usage{r.spent.Tokens, r.spent.Cost})
	switch {
	case total.Tokens > r.Budget.Tokens:
		return nil, fmt.Errorf("%w: %d of its %d tokens are used, and the next request could take %d; raise %s",
			ErrBudget, r.spent.Tokens, r.Budget.Tokens, most.Tokens, cmp.Or(r.SetBy.Tokens, "budget.tokens"))
	case total.Cost > r.Budget.Cost:
		return nil, fmt.Errorf("%w: $%.4f of its $%g is used, and the next request could take $%.4f; raise %s",
			ErrBudget, r.spent.Cost, r.Budget.Cost, most.Cost, cmp.Or(r.SetBy.Cost, "budget.cost"))
	}
	for _, other := range r.reserved {
		total = total.plus(other)
	}
	if total.Tokens <= r.Budget.Tokens && total.Cost <= r.Budget.Cost {
		r.reserved = append(r.reserved, most)
		return nil, nil
	}
	if r.settled == nil {
		r.settled = make(chan struct{})
	}
	return r.settled, nil
}

// settle ends a reservation, and charges what the request took.
func (r *Run) settle(most, took Usage, requests int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.reserved, most)
	r.reserved = slices.Delete(r.reserved, i, i+1)
	r.spent.Requests += requests
	r.spent.Tokens += took.Tokens
	r.spent.Cost += took.Cost
	if r.settled != nil {
		close(r.settled)
		r.settled = nil
	}
}
