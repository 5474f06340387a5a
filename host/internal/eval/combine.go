package eval

import (
	"context"
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/config"
)

// mean is a weighted mean of scores. With no weight it is 0.
type mean struct{ sum, weight float64 }

func (m *mean) add(weight, score float64) { m.sum, m.weight = m.sum+weight*score, m.weight+weight }

func (m mean) value() float64 { return min(ratio(m.sum, m.weight), 1) }

// tiersOf groups the indexes of scorers by tier, lowest first.
func tiersOf(scorers []Scorer) (tiers [][]int) {
	byTier := map[int][]int{}
	for i, s := range scorers {
		byTier[s.Tier] = append(byTier[s.Tier], i)
	}
	for _, tier := range slices.Sorted(maps.Keys(byTier)) {
		tiers = append(tiers, byTier[tier])
	}
	return tiers
}

// outlook is what the tiers so far have made of a case.
type outlook int

const (
	uncertain outlook = iota
	good
	poor
	lost // it scores 0, whatever follows
)

// standing combines the scores of one case.
//
// A skipped scorer counts as 1 on a case that is good and as 0 on any other, and
// a veto is skipped only where the case scores 0 anyway. So no scorer's higher
// score, by sending a case to the next tier or past it, can lower the total.
type standing struct {
	mean
	outlook outlook
	vetoed  string
	broken  bool // a scorer failed
	missed  bool // a scorer that counts did not pass it
}

// judge has the scorers, tier by tier, judge a job that has a valid result.
func (r *runner) judge(ctx context.Context, j *job, result *Result) error {
	var total standing
	result.Scores = make([]Score, len(r.scorers))
	for _, tier := range r.tiers {
		for _, i := range tier {
			s := &r.scorers[i]
			if s.abstains(j.Case) {
				result.Scores[i] = Score{Scorer: s.Name, Skipped: true, Reason: "the case has no assertions"}
				continue
			}
			score, err := total.ask(ctx, s, j)
			if err != nil {
				return err
			}
			score.Scorer = s.Name
			result.Scores[i] = score
			total.count(s, score)
		}
		total.endTier(r.Uncertain)
	}
	if result.Vetoed = total.vetoed; total.outlook != lost {
		result.Score, result.Passed = total.value(), !total.missed && total.weight > 0
	}
	return nil
}

// ask returns a scorer's score, or what stands in for it if the case is settled.
func (t *standing) ask(ctx context.Context, s *Scorer, j *job) (Score, error) {
	switch {
	case t.outlook == uncertain, s.Veto && t.outlook != lost:
		return s.score(ctx, j)
	case t.outlook == good:
		return Score{Skipped: true, Score: 1, Reason: "an earlier tier found the output good"}, nil
	}
	return Score{Skipped: true, Reason: "an earlier tier found the output poor"}, nil
}

func (t *standing) count(s *Scorer, score Score) {
	t.add(s.Weight, score.Score)
	switch {
	case score.Error != nil:
		t.broken = true
	case score.Passed():
	case s.Veto && !score.Skipped && t.vetoed == "":
		t.vetoed = s.Name
	case s.Weight > 0:
		t.missed = true
	}
}

func (t *standing) endTier(band config.Uncertain) {
	switch {
	case t.broken || t.vetoed != "":
		t.outlook = lost
	case t.outlook != uncertain || t.weight == 0:
	case t.value() >= band.Below:
		t.outlook = good
	case t.sum == 0:
		t.outlook = lost
	case t.value() <= band.Above:
		t.outlook = poor
	}
}
