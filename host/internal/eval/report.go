package eval

import (
	"math"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/tool"
)

// Report is the outcome of a run. It survives a round trip through JSON.
type Report struct {
	Score  float64 `json:"score"` // the mean over all cases; 0 if there are none
	Cases  int     `json:"cases"`
	Errors int     `json:"errors"` // cases with no valid result
	// Inconclusive means that a scorer failed on some case, which scored 0, or
	// that there is a Fault.
	Inconclusive bool `json:"inconclusive"`
	// Fault is the outage or spent budget that ended the run, and left NotRun of
	// the Errors unrun.
	Fault string `json:"fault,omitempty"`
	// Stopped means that Options.MaxTimeouts left NotRun of the Errors unrun.
	// Score is then no more than a full run would have given.
	Stopped  bool `json:"stopped,omitempty"`
	NotRun   int  `json:"not_run,omitempty"`
	Timeouts int  `json:"timeouts,omitempty"` // cases on which the tool or a scorer timed out

	Interval Interval `json:"interval"` // of Score
	Passed   int      `json:"passed"`
	Cached   int      `json:"cached"` // cases for which nothing had to be run

	Scorers []ScorerMean     `json:"scorers"`
	Tags    map[string]Tag   `json:"tags,omitempty"`
	Fields  map[string]Field `json:"fields,omitempty"`
	// The cost of the tool's calls, failed ones too. A cached call counts as it
	// did when it was made.
	Fuel    Spread  `json:"fuel"`
	Latency Spread  `json:"latency_ms"`
	Memory  Spread  `json:"memory"`
	Tokens  int64   `json:"tokens"` // of all calls together
	Cost    float64 `json:"cost"`   // likewise

	Results []Result `json:"results"` // in the order of the cases
}

// ScorerMean is one scorer's mean over the Cases that it did not skip. Those
// with no valid result count as 0.
type ScorerMean struct {
	Name     string   `json:"name"`
	Weight   float64  `json:"weight"`
	Score    float64  `json:"score"`
	Errors   int      `json:"errors"` // cases on which the scorer itself failed
	Cases    int      `json:"cases"`
	Skipped  int      `json:"skipped"`
	Interval Interval `json:"interval"`
}

// Tag is the mean over the cases that have one tag.
type Tag struct {
	Cases    int      `json:"cases"`
	Score    float64  `json:"score"`
	Interval Interval `json:"interval"`
}

// Spread sums up a cost per call.
type Spread struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P95  float64 `json:"p95"`
	Max  float64 `json:"max"`
}

func summarize(scorers []Scorer, results []Result) *Report {
	r := &Report{Cases: len(results), Results: results}
	for i := range results {
		result := &results[i]
		r.Errors += count(result.Error != nil)
		r.NotRun += count(is(result.Error, CodeNotRun))
		r.Timeouts += count(result.timedOut())
		r.Passed += count(result.Passed)
		r.Cached += count(result.Cached)
		r.Tokens, r.Cost = r.Tokens+result.Tokens, r.Cost+result.Cost
		r.Inconclusive = r.Inconclusive || result.unscored()
	}
	r.Stopped = r.NotRun > 0
	r.Fuel = spreadOf(results, func(r *Result) float64 { return float64(r.Fuel) })
	r.Memory = spreadOf(results, func(r *Result) float64 { return float64(r.Memory) })
	r.Latency = spreadOf(results, func(r *Result) float64 { return r.Latency })
	r.takeMeans(scorers)
	return r
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// takeMeans works out the score, whole, by scorer and by tag.
func (r *Report) takeMeans(scorers []Scorer) {
	var whole sample
	byScorer, byTag := make([]sample, len(scorers)), map[string]*sample{}
	r.Scorers, r.Tags = make([]ScorerMean, len(scorers)), map[string]Tag{}
	byGroup(r.Results, func(group, i int) {
		result := &r.Results[i]
		whole.add(group, result.Score)
		for s := range scorers {
			var score Score // of a case with no valid result
			if result.Error == nil {
				score = result.Scores[s]
			}
			if r.Scorers[s].Errors += count(score.Error != nil); !score.Skipped {
				byScorer[s].add(group, score.Score)
			}
		}
		for t, name := range result.Tags {
			if byTag[name] == nil {
				byTag[name] = &sample{}
			}
			if !slices.Contains(result.Tags[:t], name) {
				byTag[name].add(group, result.Score)
			}
		}
	})
	r.Score, r.Interval = whole.mean(), whole.interval()
	for i, s := range byScorer {
		m := &r.Scorers[i]
		m.Name, m.Weight, m.Score, m.Interval = scorers[i].Name, scorers[i].Weight, s.mean(), s.interval()
		m.Cases, m.Skipped = int(s.n), r.Cases-int(s.n)
	}
	for name, s := range byTag {
		r.Tags[name] = Tag{Cases: int(s.n), Score: s.mean(), Interval: s.interval()}
	}
}

// spreadOf sums up one cost of the calls that were made.
func spreadOf(results []Result, cost func(*Result) float64) Spread {
	values := make([]float64, 0, len(results))
	for i := range results {
		if r := &results[i]; !is(r.Error, CodeNotRun) && !is(r.Error, host.Code(tool.InvalidArguments)) {
			values = append(values, cost(r))
		}
	}
	if len(values) == 0 {
		return Spread{}
	}
	slices.Sort(values)
	sum, n := 0.0, float64(len(values))
	for _, v := range values {
		sum += v
	}
	rank := func(share float64) float64 { return values[int(math.Ceil(share*n))-1] }
	return Spread{Mean: sum / n, P50: rank(0.5), P95: rank(0.95), Max: rank(1)}
}
