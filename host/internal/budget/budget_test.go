package budget

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/store"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func openStore(t *testing.T) *store.Store {
	s, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func openBook(t *testing.T, s *store.Store) *Book {
	b := Open(s, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { b.Close() })
	return b
}

// crash is kill -9: nothing more reaches the store.
func crash(b *Book) {
	for _, a := range b.accounts {
		a.mu.Lock()
		if a.window != nil {
			a.window.retire()
		}
		a.mu.Unlock()
	}
}

func rule(name string, rates ...config.Rate) Rule { return Rule{name, "key", rates} }

func callsPer(n int64, per time.Duration) config.Rate { return config.Rate{Calls: &n, Per: per} }

// drain makes calls until one is refused, or there have been most.
func drain(t *testing.T, b *Book, most int, rules ...Rule) (n int, r *Refusal) {
	for ; n < most; n++ {
		p, err := b.Admit(t.Context(), rules)
		if err != nil {
			r, _ = errors.AsType[*Refusal](err)
			return n, r
		}
		p.End()
	}
	return n, nil
}

func wantCalls(t *testing.T, b *Book, want int, rules ...Rule) *Refusal {
	t.Helper()
	n, r := drain(t, b, want+1, rules...)
	if n != want {
		t.Fatalf("%d calls were admitted, want %d", n, want)
	}
	return r
}

func TestEveryRateHoldsInItsOwnWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, alice := openBook(t, openStore(t)), rule("caller alice", callsPer(3, time.Minute), callsPer(5, time.Hour))
		time.Sleep(19500 * time.Millisecond)
		if got, want := wantCalls(t, b, 3, alice).Error(), "caller alice has used its 3 calls for this 1m (key.calls); retry in 41s"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		time.Sleep(40 * time.Second)
		_ = wantCalls(t, b, 0, alice)
		time.Sleep(500 * time.Millisecond)
		if r := wantCalls(t, b, 2, alice); r.RetryAfter != 59*time.Minute {
			t.Errorf("got %v", r)
		}
		time.Sleep(59 * time.Minute)
		_ = wantCalls(t, b, 3, alice)
	})
}

func TestARefusedCallCountsUnderNoRule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, caller := openBook(t, openStore(t)), rule("caller", callsPer(5, time.Hour))
		for _, want := range []int{2, 0, 0, 0} {
			_ = wantCalls(t, b, want, caller, rule("tool", callsPer(2, time.Hour)))
		}
		_ = wantCalls(t, b, 3, caller)
	})
}

func TestServersShareABudget(t *testing.T) {
	for name, tt := range map[string]struct {
		leave func(*Book)
		left  int
	}{
		"a stop gives the lease back": {func(b *Book) { b.Close() }, 299},
		"so does idleness":            {func(*Book) { time.Sleep(idleTime); synctest.Wait() }, 299},
		"a crash loses a hundredth":   {crash, 296},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, r := openStore(t), rule("caller", callsPer(300, time.Hour))
				first := openBook(t, s)
				_, _ = drain(t, first, 1, r)
				tt.leave(first)
				_ = wantCalls(t, openBook(t, s), tt.left, r)
			})
		})
	}
}

func TestANewLimitKeepsWhatWasUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := openBook(t, openStore(t))
		_, _ = drain(t, b, 4, rule("caller", callsPer(10_000, time.Hour)))
		_ = wantCalls(t, b, 1, rule("caller", callsPer(5, time.Hour)))
		_ = wantCalls(t, b, 2, rule("caller", callsPer(7, time.Hour)))
		if r := wantCalls(t, b, 0, rule("caller", callsPer(0, time.Hour))); r.RetryAfter != 0 {
			t.Errorf("a limit of 0 says to retry: %v", r)
		}
	})
}

func TestWhatNeedsTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openStore(t)
		b, spent := openBook(t, s), rule("spent", callsPer(1, time.Hour))
		_ = wantCalls(t, b, 1, spent)
		s.Close()
		if n, r := drain(t, b, 3, rule("free", config.Rate{Concurrency: 1, Per: time.Hour})); n != 3 {
			t.Errorf("a call with nothing to count: %v", r)
		}
		if r := wantCalls(t, b, 0, spent); r.Setting != "key.calls" {
			t.Errorf("a second refusal: %v", r)
		}
		if r := wantCalls(t, b, 0, rule("new", callsPer(9, time.Hour))); r.Reason != "the budget of new cannot be read" {
			t.Errorf("with no store: %v", r)
		}
	})
}

func TestConcurrency(t *testing.T) {
	b, r := openBook(t, nil), rule("tool", config.Rate{Concurrency: 1, Per: time.Hour})
	first, _ := b.Admit(t.Context(), []Rule{r})
	if refusal := wantCalls(t, b, 0, r); refusal.Setting != "key.concurrency" {
		t.Errorf("got %v", refusal)
	}
	first.End()
	if n, refusal := drain(t, b, 2, r); n != 2 {
		t.Errorf("got %v", refusal)
	}
}

func TestARequestWaitsForReservationsAndPaysItsOverrun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, rules := openStore(t), []Rule{rule("caller", config.Rate{Cost: new(1.0), Per: time.Hour})}
		b := openBook(t, s)
		p, _ := b.Admit(t.Context(), rules)
		settleFirst, _ := p.Reserve(t.Context(), model.Usage{Cost: 0.6})
		time.AfterFunc(time.Minute, func() { settleFirst(model.Usage{Cost: 0.1}) })
		began := time.Now()
		settle, err := p.Reserve(t.Context(), model.Usage{Cost: 0.6})
		if err != nil || time.Since(began) != time.Minute {
			t.Fatalf("after %v: %v", time.Since(began), err)
		}
		settle(model.Usage{Cost: 0.85})
		b.Close()
		p, _ = openBook(t, s).Admit(t.Context(), rules)
		if _, err := p.Reserve(t.Context(), model.Usage{Cost: 0.06}); !errors.Is(err, model.ErrBudget) || p.Refused().Setting != "key.cost" {
			t.Errorf("with $0.05 left: %v", err)
		}
		if _, err := p.Reserve(t.Context(), model.Usage{Cost: 0.05}); err != nil {
			t.Error(err)
		}
	})
}

// However servers reserve, settle, restart and crash, the store has all that they
// may spend down as used, and never more than the limit.
func TestNothingIsOverspent(t *testing.T) {
	s, round, ctx := openStore(t), 0, t.Context()
	open := func() *Book { return Open(s, slog.New(slog.DiscardHandler)) }
	rapid.Check(t, func(t *rapid.T) {
		round++
		name, per := fmt.Sprint("account ", round), 100*365*24*time.Hour
		limit := limitOf(config.Rate{Tokens: new(rapid.Int64Range(0, 1000).Draw(t, "limit"))})
		books, held := []*Book{open(), open()}, make([][]reservation, 2)
		var spent, reserved int64
		var crashed bool
		used := func() int64 {
			w := Open(s, nil).account(name, per).current()
			use, err := store.Get(ctx, s, func(tx *store.Tx) (store.BudgetUse, error) { return tx.BudgetUse(w.key(), w.ends) })
			if err != nil {
				t.Fatal(err)
			}
			return use[tokens]
		}
		settle := func(i int) {
			r := held[i][0]
			took := rapid.Int64Range(0, r.most[tokens]).Draw(t, "took")
			r.settle(amount{tokens: took})
			held[i], spent, reserved = held[i][1:], spent+took, reserved-r.most[tokens]
		}
		leave := func(i int) {
			for len(held[i]) > 0 {
				settle(i)
			}
			books[i].Close()
			books[i] = open()
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 19), 5, 15).Draw(t, "steps") {
			switch i := step % 2; {
			case step < 10:
				most := amount{tokens: rapid.Int64Range(1, 300).Draw(t, "most")}
				if w, _, _ := (claim{books[i].account(name, per), "key", limit}).tryReserve(ctx, most); w != nil {
					held[i], reserved = append(held[i], reservation{w, most, limit}), reserved+most[tokens]
				}
			case step < 16 && len(held[i]) > 0:
				settle(i)
			case step >= 18:
				crash(books[i])
				crashed = true
				fallthrough
			default:
				leave(i)
			}
			if order := []int64{spent + reserved, used(), limit[tokens]}; !slices.IsSorted(order) {
				t.Fatalf("what may be spent, what is stored and the limit are %v", order)
			}
		}
		leave(0)
		leave(1)
		if !crashed && used() != spent {
			t.Fatalf("%d were spent, and the store has %d", spent, used())
		}
	})
}
