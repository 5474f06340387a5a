package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/tool"
)

// Scorer is a loaded plugin that judges results.
type Scorer struct {
	Name   string
	Plugin *host.Plugin
	Export string
	Weight float64         // a scorer of weight 0 is reported, and does not count
	Config json.RawMessage // empty is {}
}

// CodeInvalidScore is the error of a scorer whose answer is not a score.
const CodeInvalidScore host.Code = "invalid_score"

// Score is what one scorer said of one result.
type Score struct {
	Scorer  string             `json:"scorer"`
	Score   float64            `json:"score"`
	Pass    *bool              `json:"pass,omitempty"` // nil if the scorer did not say
	Reason  string             `json:"reason,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
	Error   *host.Error        `json:"error,omitempty"` // makes the run inconclusive
	// Skipped means that the scorer was not asked, and Reason says why.
	Skipped bool `json:"skipped,omitempty"`
}

func checkScorers(scorers []Scorer) error {
	total := 0.0
	for _, s := range scorers {
		if total += s.Weight; s.Weight < 0 || math.IsNaN(total) || math.IsInf(total, 0) {
			return fmt.Errorf("scorer %q has weight %v: use a finite number that is not negative", s.Name, s.Weight)
		}
	}
	if total == 0 {
		return errors.New("nothing to score with: list at least one scorer, with a weight above 0, under scorers")
	}
	return nil
}

// request is what a scorer receives.
type request struct {
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Config   json.RawMessage `json:"config"`
	Trace    []host.Event    `json:"trace"`
}

// score puts a scorer's own failure in the Score.
func (s Scorer) score(ctx context.Context, c corpus.Case, outcome tool.Outcome, opts *host.CallOptions) (Score, error) {
	req := request{Input: c.Input, Output: outcome.Value, Expected: c.Expected, Config: s.Config, Trace: outcome.Trace}
	if len(req.Config) == 0 {
		req.Config = json.RawMessage("{}")
	}
	if req.Trace == nil {
		req.Trace = []host.Event{}
	}
	input, err := json.Marshal(req)
	if err != nil {
		return Score{}, fmt.Errorf("case %q, scorer %q: %w", c.ID, s.Name, err)
	}
	result, err := s.Plugin.Call(ctx, s.Export, input, opts)
	if failure, ok := errors.AsType[*host.Error](err); ok {
		return Score{Scorer: s.Name, Error: failure}, nil
	}
	if err != nil {
		return Score{}, err
	}
	score, err := parseAnswer(result.Output)
	if err != nil {
		score = Score{Error: &host.Error{Code: CodeInvalidScore, Message: err.Error()}}
	}
	score.Scorer = s.Name
	return score, nil
}

// weightedMean is 0 if any scorer failed.
func weightedMean(scorers []Scorer, scores []Score) float64 {
	sum, total := 0.0, 0.0
	for i, s := range scorers {
		if scores[i].Error != nil {
			return 0
		}
		sum += s.Weight * scores[i].Score
		total += s.Weight
	}
	return min(sum/total, 1)
}
