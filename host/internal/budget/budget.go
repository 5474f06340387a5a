// Package budget holds served calls to their quotas, and stops storms of failing calls.
//
// Nothing is used before the store has it down as used. A server leases a little
// more than it needs, so that most calls touch no store, and gives back what it has
// not used when it falls idle or stops. A crash can therefore lose some of a budget,
// and can never restore any. The exception is a full disk: calls are then counted in
// memory until there is room, and only what would pay a model is refused.
package budget

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/store"
)

// A Rule is a quota, and who is held to it.
type Rule struct {
	// Account is whose use is counted, in words: "caller support-bot". It is stored.
	Account string
	// Setting is the key of airlock.yaml that has the Quota.
	Setting string
	Quota   config.Quota
}

// A Refusal is a call or a model's request that a budget has no room for.
type Refusal struct {
	// Setting is the key of airlock.yaml that set the limit.
	Setting string
	Reason  string
	// RetryAfter is in whole seconds. It is zero if waiting will not help.
	RetryAfter time.Duration
}

func refusal(setting string, wait time.Duration, format string, args ...any) *Refusal {
	return &Refusal{setting, fmt.Sprintf(format, args...), (wait + time.Second - 1).Truncate(time.Second)}
}

func (r *Refusal) Error() string {
	if r.RetryAfter == 0 {
		return fmt.Sprintf("%s; retrying will not help until the operator raises %s", r.Reason, r.Setting)
	}
	return fmt.Sprintf("%s (%s); retry in %s", r.Reason, r.Setting, brief(r.RetryAfter))
}

// Is makes a refusal a model.ErrBudget.
func (r *Refusal) Is(target error) bool { return target == model.ErrBudget }

// Book is one server's side of the accounts in a store. It is safe for concurrent use.
type Book struct {
	store *store.Store
	log   *slog.Logger

	mu       sync.Mutex
	accounts map[accountKey]*account
}

type accountKey struct {
	name string
	per  time.Duration
}

// Open reads nothing yet.
func Open(s *store.Store, log *slog.Logger) *Book {
	return &Book{store: s, log: log, accounts: map[accountKey]*account{}}
}

// Close gives back what is leased and unused. Call it after the last call.
func (b *Book) Close() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, a := range b.accounts {
		err = errors.Join(err, a.close())
	}
	return err
}

func (b *Book) account(name string, per time.Duration) *account {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := accountKey{name, per}
	if b.accounts[key] == nil {
		b.accounts[key] = &account{book: b, name: name, per: per}
	}
	return b.accounts[key]
}

// A Pass is a call that was admitted. It is the model.Account of that call.
type Pass struct {
	claims  []claim // under which the call itself is counted
	payers  []claim // for its models: its claims, and those of the calls that it is within
	outer   *Pass   // of the call whose plugin made this one, if any
	refused atomic.Pointer[Refusal]
}

// Admit counts a call under every rule, or else under none. The error is a *Refusal,
// or the context's. End must follow a call that is admitted.
func (b *Book) Admit(ctx context.Context, rules []Rule) (*Pass, error) {
	p := new(Pass)
	for _, rule := range rules {
		for _, rate := range rule.Quota {
			c := claim{b.account(rule.Account, rate.Per), rule.Setting, limitOf(rate)}
			if err := c.enter(rate.Concurrency); err != nil {
				p.End()
				return nil, err
			}
			p.claims = append(p.claims, c)
		}
	}
	p.payers = inOrder(p.claims)
	one := amount{calls: 1}
	settle, err := p.reserve(ctx, one)
	if err != nil {
		p.End()
		return nil, err
	}
	settle(one)
	return p, nil
}

// AdmitWithin is Admit for a call that another's plugin makes. The outer call's
// accounts pay for its models too, but do not count it, even if a rule names them.
func (b *Book) AdmitWithin(ctx context.Context, outer *Pass, rules []Rule) (*Pass, error) {
	p, err := b.Admit(ctx, slices.DeleteFunc(slices.Clone(rules), outer.isHeldTo))
	if err != nil {
		outer.noteRefusal(err)
		return nil, err
	}
	p.outer, p.payers = outer, inOrder(slices.Concat(outer.payers, p.claims))
	return p, nil
}

func (p *Pass) isHeldTo(rule Rule) bool {
	return slices.ContainsFunc(p.payers, func(c claim) bool { return c.name == rule.Account })
}

// inOrder sorts claims, so that no two requests can each hold what the other waits for.
func inOrder(claims []claim) []claim {
	slices.SortStableFunc(claims, func(a, b claim) int { return strings.Compare(a.name, b.name) })
	return claims
}

// End ends the call.
func (p *Pass) End() {
	for _, c := range p.claims {
		c.inFlight.Add(-1)
	}
}

// Reserve implements model.Account.
func (p *Pass) Reserve(ctx context.Context, most model.Usage) (func(took model.Usage), error) {
	settle, err := p.reserve(ctx, amountOf(most))
	if err != nil {
		p.noteRefusal(err)
		return nil, err
	}
	return func(took model.Usage) { settle(amountOf(took)) }, nil
}

func (p *Pass) noteRefusal(err error) {
	if r, ok := errors.AsType[*Refusal](err); ok {
		for ; p != nil; p = p.outer {
			p.refused.Store(r)
		}
	}
}

// Refused returns the last refusal of a request to a model or of a call, at any depth
// within this call, or nil.
func (p *Pass) Refused() *Refusal { return p.refused.Load() }

// reserve sets an amount aside under every payer, or else under none.
func (p *Pass) reserve(ctx context.Context, most amount) (func(took amount), error) {
	var held []reservation
	settle := func(took amount) {
		for _, r := range held {
			r.settle(took)
		}
	}
	for _, c := range p.payers {
		if most.under(c.limit) == (amount{}) {
			continue
		}
		r, err := c.reserve(ctx, most.under(c.limit))
		if err != nil {
			settle(amount{})
			return nil, err
		}
		held = append(held, r)
	}
	return settle, nil
}
