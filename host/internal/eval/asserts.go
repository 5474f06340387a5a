package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/corpus"
)

// scoreAsserts is the weighted mean of the case's own assertions, and passes if all do.
func (s *Scorer) scoreAsserts(ctx context.Context, j *job, output json.RawMessage) (Score, error) {
	var total mean
	var reasons []string
	var metrics map[string]float64
	for i, a := range j.Asserts {
		expected := j.Expected
		if a.Expected != nil {
			expected = a.Expected
		}
		one, label := s.asserting(a), s.label(expected)
		score, err := one.ask(ctx, j, output, label)
		if err != nil {
			return Score{}, err
		}
		if a.Negate {
			score = negated(score, output, label)
		}
		name := fmt.Sprintf("assertion %d (%s)", i+1, a.Use)
		switch {
		case score.Error != nil:
			return Score{Error: &host.Error{Code: score.Error.Code, Message: name + ": " + score.Error.Message}}, nil //nolint:nilerr // it is in the score
		case !score.Passed():
			reasons = append(reasons, strings.TrimSuffix(name+" fails: "+score.Reason, ": "))
		}
		if score.unread() { // which negating the whole must not reward
			metrics = score.Metrics
		}
		total.add(a.Weight, score.Score)
	}
	return Score{Score: total.value(), Pass: new(len(reasons) == 0), Reason: strings.Join(reasons, "; "), Metrics: metrics}, nil
}

// asserting returns the scorer for one assertion. An unknown name has no export,
// and so is the scorer's error.
func (s *Scorer) asserting(a corpus.Assert) Scorer {
	info, _ := builtin.Scorer(a.Use)
	return Scorer{
		Name: s.Name, Plugin: s.Plugin, Export: info.Export, Config: a.Config, Key: s.Key,
		Live: s.Live, Volatile: info.Volatile, IgnoresUsage: !info.Volatile,
	}
}

// abstains reports whether the scorer has nothing to say of a case.
func (s *Scorer) abstains(c *corpus.Case) bool { return s.Asserts && len(c.Asserts) == 0 }

func (s *Scorer) volatileOn(c *corpus.Case) bool {
	return s.Volatile || s.Asserts && slices.ContainsFunc(c.Asserts, func(a corpus.Assert) bool { return s.asserting(a).Volatile })
}
