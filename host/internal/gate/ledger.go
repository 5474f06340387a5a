package gate

import "math"

const (
	// alpha bounds the chance of any false promotion from one hidden split.
	alpha = 0.05
	// minLevel keeps a level from underflowing to the zero of a new ledger.
	minLevel = 1e-300
)

// Ledger shares a 5% chance of a false promotion among all the candidates that
// ever try one hidden split. The zero value is a new ledger.
//
// Attempt t since the last pass is tested at Wealth/(t(t+1)), and those levels
// sum to Wealth. After a pass the level just used becomes the Wealth, because
// later candidates are written in the knowledge of that pass.
type Ledger struct {
	Wealth float64 `json:"wealth"` // zero means 0.05
	Fails  int     `json:"fails"`  // since the last pass; t is Fails+1
}

// Level is the largest p-value that the next attempt may have.
func (l Ledger) Level() float64 {
	t := float64(l.Fails + 1)
	return max(l.wealth()/(t*(t+1)), minLevel)
}

func (l Ledger) wealth() float64 {
	if l.Wealth == 0 {
		return alpha
	}
	return l.Wealth
}

// Fail returns the ledger after a failed attempt.
func (l Ledger) Fail() Ledger { return Ledger{Wealth: l.wealth(), Fails: l.Fails + 1} }

// Pass returns the ledger after a passed attempt.
func (l Ledger) Pass() Ledger { return Ledger{Wealth: l.Level()} }

// WinsNeeded is the fewest groups that the next attempt must win, if it loses so many.
func (l Ledger) WinsNeeded(losses int) int {
	wins := losses + 1
	for !l.accepts(wins, losses) {
		wins++
	}
	return wins
}

// Spent reports whether not even winning every group would pass.
func (l Ledger) Spent(groups int) bool { return !l.accepts(groups, 0) }

func (l Ledger) accepts(wins, losses int) bool { return SignTest(wins, losses) <= l.Level() }

// SignTest is the exact one-sided p-value of wins against losses: the chance of
// at least that many heads in wins+losses tosses of a fair coin.
func SignTest(wins, losses int) float64 {
	switch {
	case wins <= 0:
		return 1
	case losses <= 0:
		return math.Ldexp(1, -wins)
	case wins <= losses:
		return 1 - SignTest(losses+1, wins-1)
	}
	// The terms of the tail only shrink from here. Sum them as multiples of the
	// first, which is kept as a logarithm, so that nothing overflows.
	n := wins + losses
	first := logFactorial(n) - logFactorial(wins) - logFactorial(losses) - float64(n)*math.Ln2
	sum := 0.0
	for k, term := wins, 1.0; term > sum*1e-17; k++ {
		sum += term
		term *= float64(n-k) / float64(k+1)
	}
	return math.Exp(first + math.Log(sum))
}

func logFactorial(n int) float64 {
	v, _ := math.Lgamma(float64(n) + 1)
	return v
}
