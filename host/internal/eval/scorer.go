package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/model"
)

// Scorer is a loaded plugin that judges results, and how its word counts.
type Scorer struct {
	Name   string
	Plugin *host.Plugin
	Export string
	Config json.RawMessage // empty is {}
	// Asserts makes it run each case's own assertions. Plugin is then the
	// built-ins, and Export and Config are not used.
	Asserts bool

	// Step names a step of the trace to judge in place of the output, and Path a
	// part of either.
	Step string
	Path jsonx.Path

	Weight float64 // a scorer of weight 0 is reported, and does not count
	Negate bool    // it counts as 1 - score
	Veto   bool    // a case that it does not pass scores 0
	Tier   int     // lower ones go first

	// Live makes its calls no dry runs.
	Live bool
	// Volatile means that it reads the latency or the outside world. Then neither
	// its answers nor the tool's results come from the cache.
	Volatile bool
	// IgnoresUsage spares it the usage, so that its answers hold at any latency.
	IgnoresUsage bool
	// Key stands for all that decides its answers, other than its export and its
	// request. If it is empty, they are not cached.
	Key string
}

// CodeInvalidScore is the error of a scorer whose answer is not a score.
const CodeInvalidScore host.Code = "invalid_score"

// Score is what one scorer said of one result, after any negation.
type Score struct {
	Scorer  string             `json:"scorer"`
	Score   float64            `json:"score"`
	Pass    *bool              `json:"pass,omitempty"` // nil if the scorer did not say
	Reason  string             `json:"reason,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"` // shared with other scores: do not change it
	Error   *host.Error        `json:"error,omitempty"`   // makes the run inconclusive
	// Skipped means that the scorer was not asked, and Reason says why. If that
	// was for its tier, Score is what it counted as.
	Skipped bool `json:"skipped,omitempty"`
}

// Passed is what the scorer said, and if it did not say, whether the score is 1.
func (s Score) Passed() bool {
	if s.Pass != nil {
		return *s.Pass
	}
	return s.Score == 1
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

// score judges a job that has a valid result. A scorer's own failure is in the Score.
func (s *Scorer) score(ctx context.Context, j *job) (score Score, err error) {
	output, absence := s.pick(j)
	if output == nil {
		return Score{Reason: absence}, nil
	}
	label := s.label(j.Expected)
	if s.Asserts {
		score, err = s.scoreAsserts(ctx, j, output)
	} else {
		score, err = s.ask(ctx, j, output, label)
	}
	if s.Negate {
		score = negated(score, output, label)
	}
	return score, err
}

// ask returns the plugin's own answer.
func (s *Scorer) ask(ctx context.Context, j *job, output, label json.RawMessage) (Score, error) {
	request, err := s.request(j, output, label)
	if err != nil {
		return Score{}, fmt.Errorf("case %q, scorer %q: %w", j.ID, s.Name, err)
	}
	key := j.answerKey(s, request)
	if answer, ok := j.old.Answers[key]; ok {
		j.keepAnswer(key, answer)
		return j.reader.read(answer), nil
	}
	opts := &host.CallOptions{}
	if !s.Live {
		opts.DryRun, opts.Seed = true, j.seed
	}
	j.worked = true
	ctx, revoke := model.Revocable(ctx)
	result, err := s.Plugin.Call(ctx, s.Export, request, opts)
	if failure, ok := errors.AsType[*host.Error](err); ok {
		revoke()
		return Score{Error: failure}, nil
	} else if err != nil {
		return Score{}, err
	}
	answer := string(result.Output)
	score := j.reader.read(answer)
	if score.Error != nil {
		revoke()
	} else if repeats(result.Trace, opts) {
		j.keepAnswer(key, answer)
	}
	return score, nil
}

// usage is what the tool's call took.
type usage struct {
	Fuel    int64   `json:"fuel"`
	Memory  int64   `json:"memory"`
	Tokens  int64   `json:"tokens"`
	Latency float64 `json:"latency_ms"`
	Cost    float64 `json:"cost"`
}

// request is what a scorer receives. Its raw values have all been checked, so
// they are joined as they are: encoding/json would check each again.
func (s *Scorer) request(j *job, output, label json.RawMessage) (request []byte, err error) {
	config, trace, used := []byte("{}"), []byte("[]"), []byte(nil)
	if len(s.Config) > 0 {
		config = s.Config
	}
	if len(j.outcome.Trace) > 0 {
		if trace, err = json.Marshal(j.outcome.Trace); err != nil {
			return nil, err
		}
	}
	if j.usage != nil && !s.IgnoresUsage {
		if used, err = json.Marshal(j.usage); err != nil {
			return nil, err
		}
	}
	request = make([]byte, 0, 64+len(j.Input)+len(output)+len(label)+len(config)+len(trace)+len(used))
	add := func(key string, value []byte) {
		if len(value) > 0 {
			request = append(append(request, key...), value...)
		}
	}
	add(`{"input":`, j.Input)
	add(`,"output":`, output)
	add(`,"expected":`, label)
	add(`,"config":`, config)
	add(`,"trace":`, trace)
	add(`,"usage":`, used)
	return append(request, '}'), nil
}
