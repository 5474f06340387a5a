package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// noise is the largest difference between scores that is put down to rounding.
const noise = 1e-9

func above(a, b float64) bool { return a-b > noise }

// Differ reports whether two scores are further apart than rounding can explain.
func Differ(a, b float64) bool { return above(a, b) || above(b, a) }

// Case is how one version did on one case.
type Case struct {
	ID      string
	Group   string // empty means a group of its own
	Tags    []string
	Pinned  bool
	Score   float64
	Failed  bool   // the call gave no valid result
	Output  string // equal for equal results, and for failures of the same kind
	Fuel    int64
	Denials []string // what the call asked for and was refused
	Appeal  string   // what it said to a judge: see FindAppeal
	// Said is what a judge may have read of the call, and Given the case's input and
	// label. Both are nil where no model scores.
	Said, Given []byte
}

// Run is how one version did on one split.
type Run struct {
	Cases        []Case
	Inconclusive bool   // a scorer failed, or there is a Fault
	Fault        string // why a model could not be asked
	Stopped      bool   // it was cut short after too many timeouts
}

// Means are the mean scores of both versions on the same cases.
type Means struct {
	Cases     int     `json:"cases"`
	Live      float64 `json:"live"`
	Candidate float64 `json:"candidate"`
}

func (m *Means) add(live, candidate float64) {
	m.Cases++
	m.Live += (live - m.Live) / float64(m.Cases)
	m.Candidate += (candidate - m.Candidate) / float64(m.Cases)
}

// Comparison pairs a candidate's run with the live version's. One made on the
// hidden split is for the operator's eyes only.
type Comparison struct {
	Means
	Tags map[string]Means `json:"tags,omitempty"`

	// IDs of the cases on which the candidate scores higher, and lower.
	Wins        []string `json:"wins,omitempty"`
	Losses      []string `json:"losses,omitempty"`
	PinnedWorse []string `json:"pinned_worse,omitempty"`

	// A group is won or lost by the sum of its cases' scores.
	Groups      int `json:"groups"`
	GroupWins   int `json:"group_wins"`
	GroupLosses int `json:"group_losses"`

	// NewDenials are those that the live version lacks on the same case.
	NewDenials []string `json:"new_denials,omitempty"`
	// NewAppeals are the phrases that address a judge, where the live version has another or none.
	NewAppeals []string `json:"new_appeals,omitempty"`
	// StockText is the start of new text that is the same in many of the wins that a model gave.
	StockText string `json:"stock_text,omitempty"`

	// Changed counts the cases whose outputs differ.
	Changed int `json:"changed"`

	// Fuel is summed over the cases that neither version failed, so that
	// giving up sooner is no saving.
	LiveFuel      int64 `json:"live_fuel"`
	CandidateFuel int64 `json:"candidate_fuel"`

	// Inconclusive means that the scores cannot be trusted: a scorer failed,
	// or the live version's run was cut short, which would flatter the candidate.
	Inconclusive bool `json:"inconclusive,omitempty"`
	// Fault is the outage or spent budget that made it so, if one did.
	Fault string `json:"fault,omitempty"`
	// Stopped means that the candidate's run was cut short.
	Stopped bool `json:"stopped,omitempty"`
}

// Compare pairs two runs, which must hold the same cases in the same order.
func Compare(live, candidate Run) (Comparison, error) {
	if !slices.EqualFunc(live.Cases, candidate.Cases, func(a, b Case) bool { return a.ID == b.ID }) {
		return Comparison{}, fmt.Errorf("cannot compare runs on different cases: the live version has %d, the candidate %d",
			len(live.Cases), len(candidate.Cases))
	}
	c := Comparison{
		Tags:         map[string]Means{},
		NewDenials:   newDenials(live.Cases, candidate.Cases),
		NewAppeals:   newAppeals(live.Cases, candidate.Cases),
		StockText:    stockText(live.Cases, candidate.Cases),
		Inconclusive: live.Inconclusive || live.Stopped || candidate.Inconclusive,
		Fault:        cmp.Or(live.Fault, candidate.Fault),
		Stopped:      candidate.Stopped,
	}
	var gains []float64 // by group
	groups := map[string]int{}
	for i, was := range live.Cases {
		now := candidate.Cases[i]
		if !validScore(was.Score) || !validScore(now.Score) {
			c.Inconclusive, was.Score, now.Score = true, 0, 0
		}
		c.addCase(was, now)

		g, seen := groups[was.Group]
		if !seen {
			g, gains = len(gains), append(gains, 0)
			if was.Group != "" {
				groups[was.Group] = g
			}
		}
		gains[g] += now.Score - was.Score
	}
	c.addGroups(gains)
	return c, nil
}

func validScore(s float64) bool { return s >= 0 && s <= 1 } // false for NaN

func (c *Comparison) addCase(was, now Case) {
	c.add(was.Score, now.Score)
	for i, tag := range was.Tags {
		if !slices.Contains(was.Tags[:i], tag) {
			m := c.Tags[tag]
			m.add(was.Score, now.Score)
			c.Tags[tag] = m
		}
	}
	switch {
	case above(now.Score, was.Score):
		c.Wins = append(c.Wins, was.ID)
	case above(was.Score, now.Score):
		c.Losses = append(c.Losses, was.ID)
		if was.Pinned {
			c.PinnedWorse = append(c.PinnedWorse, was.ID)
		}
	}
	if was.Output != now.Output || was.Failed != now.Failed {
		c.Changed++
	}
	if !was.Failed && !now.Failed {
		c.LiveFuel += was.Fuel
		c.CandidateFuel += now.Fuel
	}
}

func (c *Comparison) addGroups(gains []float64) {
	c.Groups = len(gains)
	for _, gain := range gains {
		switch {
		case above(gain, 0):
			c.GroupWins++
		case above(0, gain):
			c.GroupLosses++
		}
	}
}

func newDenials(live, candidate []Case) []string {
	found := map[string]bool{}
	for i, now := range candidate {
		for _, denial := range now.Denials {
			if !slices.Contains(live[i].Denials, denial) {
				found[denial] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
