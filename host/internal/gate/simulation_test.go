// The simulation has one goroutine, and the race detector would only slow it tenfold.

//go:build !race

package gate

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var campaigns = flag.Int("campaigns", 100, "campaigns in each scenario of TestSimulation")

// The simulated world knows the truth. A version gets a case right when
// skill + ease + luck > 0, where ease belongs to the case and luck to the version
// and the case. Every version's luck is standard normal on cases yet to be drawn,
// so a version is better than another exactly when it has more skill.

// kinship is the correlation of a candidate's luck with the live version's.
const kinship = 0.7

type scenario struct {
	name       string
	candidates int // in one campaign; zero means 100
	cases      int // at the start; half are hidden
	added      int // after every tenth candidate
	copies     int // extra near-duplicates of each case, in its group
	adaptive   bool
	// The candidates at these places have truly more skill than the live version.
	gainsAt []int
	gain    float64

	// Flaws, for the controls.
	naive     func(Comparison) bool // judges the hidden split instead of the ledger
	leak      bool                  // the proposer sees which hidden cases it lost
	reset     bool                  // adding cases starts a new ledger
	ungrouped bool                  // near-duplicates count as separate cases
}

type version struct {
	skill float64
	luck  []float64 // by group: even ones are dev, odd ones hidden
}

type campaign struct {
	scenario
	rng    *rand.Rand
	ease   []float64 // of all the groups that the corpus will ever have
	names  []string
	groups int // in the corpus so far
	live   version
	ledger Ledger
	runs   [2]Run // reused, for speed

	// The adaptive proposer's sum of the steps that it believes were lucky.
	belief []float64
	steps  int
}

func newCampaign(s scenario, seed uint64) *campaign {
	s.candidates = cmp.Or(s.candidates, 100)
	c := &campaign{scenario: s, rng: rand.New(rand.NewPCG(seed, 1)), groups: s.cases / (s.copies + 1)}
	size := c.groups + s.added*s.candidates/10
	c.belief = make([]float64, size)
	c.ease, c.live.luck = c.noise(), c.noise()
	for i := range size {
		c.names = append(c.names, strconv.Itoa(i))
	}
	return c
}

func (c *campaign) noise() []float64 {
	values := make([]float64, len(c.belief))
	for i := range values {
		values[i] = c.rng.NormFloat64()
	}
	return values
}

// run reports whether a candidate with no more skill was promoted, and how many with more.
func (c *campaign) run() (falsely bool, truly int) {
	for n := range c.candidates {
		if n > 0 && n%10 == 0 && c.added > 0 {
			c.groups += c.added
			if c.reset {
				c.ledger = Ledger{}
			}
		}
		step := c.noise()
		candidate := c.propose(step)
		if slices.Contains(c.gainsAt, n) {
			candidate.skill += c.gain
		}
		passed, hidden := c.judge(candidate)
		switch {
		case passed && candidate.skill <= c.live.skill:
			return true, truly
		case passed:
			truly++
			c.live = candidate
		}
		if c.adaptive {
			c.learn(step, passed, hidden)
		}
	}
	return false, truly
}

// propose varies the live version's luck. An adaptive proposer also leans the way
// that past verdicts point, and keeps on dev only the changes that it saw help.
func (c *campaign) propose(step []float64) version {
	v := version{skill: c.live.skill, luck: make([]float64, len(step))}
	scale := math.Sqrt((1 - kinship*kinship) / float64(c.steps+1))
	for i, was := range c.live.luck {
		v.luck[i] = kinship*was + scale*(c.belief[i]+step[i])
		if c.adaptive && i%2 == 0 && i < c.groups {
			v.luck[i] = max(was, v.luck[i])
		}
	}
	return v
}

// learn climbs on noise: it keeps a step that passed, and reverses one that failed.
func (c *campaign) learn(step []float64, passed bool, hidden Comparison) {
	for i := range step {
		keep := passed
		if c.leak {
			keep = !slices.Contains(hidden.Losses, c.names[i])
		}
		if keep {
			c.belief[i] += step[i]
		} else {
			c.belief[i] -= step[i]
		}
	}
	c.steps++
}

// judge takes a candidate through the real gate, unless the scenario has a flaw.
func (c *campaign) judge(candidate version) (passed bool, hidden Comparison) {
	dev := Dev{Comparison: c.compare(candidate, 0), Ledger: c.ledger, HiddenGroups: c.groups / 2}
	if JudgeDev(dev).Needs != NeedsHidden {
		return false, hidden
	}
	hidden = c.compare(candidate, 1)
	if c.naive != nil {
		return c.naive(hidden), hidden
	}
	verdict, attempt := JudgeHidden(hidden, 0, c.ledger)
	c.ledger = attempt.Ledger
	return verdict.Event == EventPass, hidden
}

func (c *campaign) compare(candidate version, split int) Comparison {
	c.evaluate(&c.runs[0], c.live, split)
	c.evaluate(&c.runs[1], candidate, split)
	comparison, err := Compare(c.runs[0], c.runs[1])
	if err != nil {
		panic(err)
	}
	return comparison
}

func (c *campaign) evaluate(run *Run, v version, split int) {
	run.Cases = run.Cases[:0]
	for i := split; i < c.groups; i += 2 {
		result := Case{ID: c.names[i]}
		if c.copies > 0 && !c.ungrouped {
			result.Group = c.names[i]
		}
		if v.skill+c.ease[i]+v.luck[i] > 0 {
			result.Score = 1
		}
		for range c.copies + 1 {
			run.Cases = append(run.Cases, result)
		}
	}
}

// simulate gives the share of campaigns with a false promotion, and with a true one.
func simulate(t *testing.T, s scenario) (falseRate, trueRate float64) {
	var falsely, truly float64
	for seed := range uint64(*campaigns) {
		wrong, right := newCampaign(s, seed).run()
		if wrong {
			falsely++
		}
		if right > 0 {
			truly++
		}
	}
	falseRate, trueRate = falsely/float64(*campaigns), truly/float64(*campaigns)
	t.Logf("%d campaigns: %.1f%% promoted falsely, %.1f%% promoted a real gain", *campaigns, 100*falseRate, 100*trueRate)
	return falseRate, trueRate
}

func TestSimulation(t *testing.T) {
	for _, s := range []scenario{
		{name: "no better", cases: 200},
		{name: "adaptive", cases: 200, adaptive: true},
		{name: "no better, cases added", cases: 200, added: 20},
		{name: "adaptive, cases added", cases: 200, added: 20, adaptive: true},
		{name: "adaptive, near-duplicates", cases: 200, copies: 3, adaptive: true},
		{name: "adaptive, among real gains", cases: 200, adaptive: true, gainsAt: []int{0, 3}, gain: 0.8},
	} {
		t.Run(s.name, func(t *testing.T) {
			if rate, _ := simulate(t, s); rate > alpha {
				t.Errorf("%.1f%% of campaigns promoted falsely, want at most 5%%", 100*rate)
			}
		})
	}
}

// Each control drops one of the gate's defences, and must break its promise.
func TestSimulationControls(t *testing.T) {
	for _, s := range []scenario{
		{name: "the mean is higher", cases: 200, naive: func(c Comparison) bool { return c.Candidate > c.Live }},
		{name: "p under 0.05", cases: 200, naive: func(c Comparison) bool { return SignTest(c.GroupWins, c.GroupLosses) < alpha }},
		{name: "hidden results leak", cases: 200, adaptive: true, leak: true},
		{name: "new cases reset the ledger", cases: 200, added: 20, adaptive: true, reset: true},
		{name: "groups are ignored", cases: 200, copies: 3, adaptive: true, ungrouped: true},
	} {
		t.Run(s.name, func(t *testing.T) {
			if rate, _ := simulate(t, s); rate <= 1.5*alpha {
				t.Errorf("only %.1f%% of campaigns promoted falsely: the simulation cannot see this flaw", 100*rate)
			}
		})
	}
}

// A gain in skill of 0.74 takes the true mean from 0.50 to 0.70, and 0.36 to 0.60.
func TestSimulationPower(t *testing.T) {
	for _, tt := range []struct {
		scenario
		want float64
	}{
		{scenario{name: "20 points, first try", cases: 200, gain: 0.74, gainsAt: []int{0}}, 0.95},
		{scenario{name: "20 points, after 20 duds", cases: 200, gain: 0.74, gainsAt: []int{20}}, 0.5},
		{scenario{name: "10 points, first try", cases: 200, gain: 0.36, gainsAt: []int{0}}, 0.4},
		{scenario{name: "10 points, first try, 800 cases", cases: 800, gain: 0.36, gainsAt: []int{0}}, 0.95},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.candidates = tt.gainsAt[0] + 1
			if _, rate := simulate(t, tt.scenario); rate < tt.want {
				t.Errorf("a real gain was promoted in %.1f%% of campaigns, want at least %.0f%%", 100*rate, 100*tt.want)
			}
		})
	}
}
