package budget

import (
	"math"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

// An amount has a whole number of each kind, so that sums are exact.
type amount store.BudgetUse

// The kinds.
const (
	calls = iota
	tokens
	cost
)

var kindNames = [...]string{calls: "calls", tokens: "tokens", cost: "cost"}

const (
	dollar = 1e9
	// unlimited is above any limit, and far from overflow.
	unlimited = 1 << 53
)

func amountOf(u model.Usage) amount {
	return amount{tokens: u.Tokens, cost: int64(min(math.Ceil(u.Cost*dollar), unlimited))}
}

func limitOf(r config.Rate) amount {
	limit := amount{unlimited, unlimited, unlimited}
	if r.Calls != nil {
		limit[calls] = *r.Calls
	}
	if r.Tokens != nil {
		limit[tokens] = *r.Tokens
	}
	if r.Cost != nil {
		limit[cost] = int64(math.Round(*r.Cost * dollar))
	}
	return limit
}

func (a amount) plus(b amount) amount {
	for kind := range a {
		a[kind] += b[kind]
	}
	return a
}

func (a amount) minus(b amount) amount {
	for kind := range a {
		a[kind] -= b[kind]
	}
	return a
}

// under keeps only the kinds that a limit bounds. The others are not counted.
func (a amount) under(limit amount) amount {
	for kind := range a {
		if limit[kind] == unlimited {
			a[kind] = 0
		}
	}
	return a
}

// lacks returns a kind of which a has less than is needed.
func (a amount) lacks(needed amount) (kind int, ok bool) {
	for kind := range a {
		if needed[kind] > 0 && needed[kind] > a[kind] {
			return kind, true
		}
	}
	return 0, false
}

func (a amount) covers(needed amount) bool {
	_, lacks := a.lacks(needed)
	return !lacks
}

func (a amount) words(kind int) string {
	if kind == cost {
		return term.Dollars(float64(a[kind]) / dollar)
	}
	return term.Count(int(a[kind]), strings.TrimSuffix(kindNames[kind], "s"))
}

// brief writes whole seconds as airlock.yaml would: 1h, not 1h0m0s.
func brief(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
