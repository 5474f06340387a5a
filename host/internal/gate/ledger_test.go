package gate

import (
	"flag"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func TestSignTest(t *testing.T) {
	for _, tt := range []struct {
		wins, losses int
		want         float64
	}{
		{0, 0, 1},
		{0, 9, 1},
		{1, 1, 0.75},
		{6, 0, 0.015625},
		{10, 2, 79.0 / 4096},
		{2, 10, 4083.0 / 4096},
		{5000, 0, 0},
		{1, 5000, 1},
	} {
		if got := SignTest(tt.wins, tt.losses); !near(got, tt.want) {
			t.Errorf("SignTest(%d, %d) = %v, want %v", tt.wins, tt.losses, got, tt.want)
		}
	}
	// With an odd number of tosses, heads lead exactly half the time.
	if got := SignTest(500_001, 500_000); math.Abs(got-0.5) > 1e-7 {
		t.Errorf("a lead of one in a million tosses has p = %v, want 0.5", got)
	}
}

func TestSignTestMatchesExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wins, losses := rapid.Int64Range(0, 900).Draw(t, "wins"), rapid.Int64Range(0, 900).Draw(t, "losses")
		tail, term := new(big.Int), big.NewInt(1)
		for k := range losses + 1 {
			tail.Add(tail, term)
			term.Mul(term, big.NewInt(wins+losses-k)).Div(term, big.NewInt(k+1))
		}
		want, _ := new(big.Rat).SetFrac(tail, new(big.Int).Lsh(big.NewInt(1), uint(wins+losses))).Float64()
		if got := SignTest(int(wins), int(losses)); !near(got, want) {
			t.Fatalf("p = %v, want %v", got, want)
		}
	})
}

func TestLedger(t *testing.T) {
	var fresh Ledger
	for _, tt := range []struct {
		name   string
		ledger Ledger
		level  float64
		wins   int
	}{
		{"new", fresh, 0.025, 6},
		{"one fail", fresh.Fail(), 0.05 / 6, 7},
		{"two fails", fresh.Fail().Fail(), 0.05 / 12, 8},
		{"a pass", fresh.Pass(), 0.0125, 7},
		{"a fail, then a pass", fresh.Fail().Pass(), 0.05 / 12, 8},
		{"99 fails", Ledger{Fails: 99}, 0.05 / 10100, 18},
	} {
		l := tt.ledger
		if !near(l.Level(), tt.level) || l.WinsNeeded(0) != tt.wins {
			t.Errorf("%s: level %v and %d wins, want %v and %d", tt.name, l.Level(), l.WinsNeeded(0), tt.level, tt.wins)
		}
		if l.Spent(tt.wins) || !l.Spent(tt.wins-1) {
			t.Errorf("%s: want it spent under exactly %d groups", tt.name, tt.wins)
		}
	}
	if got := fresh.WinsNeeded(2); got != 10 {
		t.Errorf("two losses take %d wins, want 10", got)
	}
}

func TestLedgerNeverRenewsItself(t *testing.T) {
	var l Ledger
	for range 2000 {
		next := l.Pass()
		if next.Level() > l.Level() {
			t.Fatalf("the level rose from %v to %v", l.Level(), next.Level())
		}
		l = next
	}
}

// However real gains pass in between, the levels at which the other candidates
// are tested sum to at most 5%.
func TestLedgerLevelsSumToAlpha(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l Ledger
		spent := 0.0
		for _, realGainPasses := range rapid.SliceOfN(rapid.Bool(), 1, 300).Draw(t, "history") {
			if realGainPasses {
				l = l.Pass()
			} else {
				spent += l.Level()
				l = l.Fail()
			}
		}
		if spent > alpha {
			t.Fatalf("the levels sum to %v", spent)
		}
	})
}
