package eval

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/corpus"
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

// Interval holds the true mean with 95% confidence.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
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

// Result is the outcome of one case. Its text comes from plugins, so escape it
// before showing it.
type Result struct {
	ID     string       `json:"id"`
	Score  float64      `json:"score"`
	Group  string       `json:"group,omitempty"`
	Tags   []string     `json:"tags,omitempty"`
	Split  corpus.Split `json:"split,omitempty"`
	Pinned bool         `json:"pinned,omitempty"`
	// Passed means that every veto, and every scorer with a weight, passed it.
	Passed bool   `json:"passed"`
	Vetoed string `json:"vetoed,omitempty"` // the scorer that made its score 0

	Input    json.RawMessage `json:"input,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`

	// A case has an Output, and Scores in the order of the scorers, or else an
	// Error. Its code is the host's, invalid_arguments, invalid_result or not_run.
	Output json.RawMessage `json:"output,omitempty"`
	Scores []Score         `json:"scores,omitempty"`
	Error  *host.Error     `json:"error,omitempty"`

	Fuel    int64        `json:"fuel"`
	Latency float64      `json:"latency_ms"`
	Memory  int64        `json:"memory"`
	Tokens  int64        `json:"tokens,omitempty"`
	Cost    float64      `json:"cost,omitempty"`
	Denials []host.Event `json:"denials,omitempty"`

	Cached        bool `json:"cached,omitempty"`         // nothing had to be run
	LowConfidence bool `json:"low_confidence,omitempty"` // of some critic
}

func (r *Result) record(outcome tool.Outcome) {
	r.Output, r.Error, r.Fuel = outcome.Value, outcome.Error, outcome.Fuel
	r.Latency = float64(outcome.Elapsed) / float64(time.Millisecond)
	for _, event := range outcome.Trace {
		if event.Denied {
			r.Denials = append(r.Denials, event)
		}
	}
}

func is(err *host.Error, code host.Code) bool { return err != nil && err.Code == code }

func (r *Result) timedOut() bool {
	return is(r.Error, host.CodeTimeout) ||
		slices.ContainsFunc(r.Scores, func(s Score) bool { return is(s.Error, host.CodeTimeout) })
}

func summarize(scorers []Scorer, results []Result) *Report {
	r := &Report{Cases: len(results), Results: results, Tags: tagMeans(results)}
	var fuel, latency []float64
	for _, result := range results {
		r.Score += result.Score
		if result.Error != nil {
			r.Errors++
		}
		if result.timedOut() {
			r.Timeouts++
		}
		switch {
		case is(result.Error, CodeNotRun):
			r.NotRun++
		case !is(result.Error, host.Code(tool.InvalidArguments)):
			fuel, latency = append(fuel, float64(result.Fuel)), append(latency, result.Latency)
		}
	}
	r.Score, r.Stopped = ratio(r.Score, float64(r.Cases)), r.NotRun > 0
	r.Fuel, r.Latency = spreadOf(fuel), spreadOf(latency)
	for i, s := range scorers {
		mean := scorerMean(s, i, results)
		r.Scorers = append(r.Scorers, mean)
		r.Inconclusive = r.Inconclusive || mean.Errors > 0
	}
	return r
}

func scorerMean(s Scorer, index int, results []Result) ScorerMean {
	mean := ScorerMean{Name: s.Name, Weight: s.Weight}
	for _, result := range results {
		if result.Error != nil {
			continue
		}
		mean.Score += result.Scores[index].Score
		if result.Scores[index].Error != nil {
			mean.Errors++
		}
	}
	mean.Score = ratio(mean.Score, float64(len(results)))
	return mean
}

func tagMeans(results []Result) map[string]Tag {
	tags := map[string]Tag{}
	for _, result := range results {
		for i, name := range result.Tags {
			if !slices.Contains(result.Tags[:i], name) {
				tags[name] = Tag{Cases: tags[name].Cases + 1, Score: tags[name].Score + result.Score}
			}
		}
	}
	for name, sum := range tags {
		tags[name] = Tag{Cases: sum.Cases, Score: sum.Score / float64(sum.Cases)}
	}
	return tags
}

func spreadOf(values []float64) Spread {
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
