package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
)

// Corpus loads the corpus at path, and checks that t's scorers can score it.
func Corpus(t *config.Tool, path string) (*corpus.Corpus, error) { return loadCases(t, path, false) }

// Outputs is Corpus for a file of outputs that were made elsewhere.
func Outputs(t *config.Tool, path string) (*corpus.Corpus, error) { return loadCases(t, path, true) }

func loadCases(t *config.Tool, path string, outputs bool) (*corpus.Corpus, error) {
	c, err := corpus.Load(path, &corpus.Options{InputSchema: t.Contract.InputSchema, OutputSchema: t.Contract.OutputSchema, Outputs: outputs})
	if err != nil {
		return nil, err
	}
	for _, check := range caseChecks(t.Scorers) {
		for i := range c.Cases {
			if err := check(&c.Cases[i]); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, c.Cases[i].Line, err)
			}
		}
	}
	return c, nil
}

// caseChecks returns what these scorers demand of every case.
func caseChecks(scorers []config.Scorer) (checks []func(*corpus.Case) error) {
	for _, s := range scorers {
		if info, ok := builtin.Scorer(s.Use); ok && info.NeedsLabel(s.Config) {
			checks = append(checks, func(c *corpus.Case) error { return labelled(c, s) })
		} else if isAsserts(s) {
			checks = append(checks, func(c *corpus.Case) error { return assertable(c, s) })
		}
	}
	always := slices.ContainsFunc(scorers, func(s config.Scorer) bool { return s.Weight > 0 && !isAsserts(s) })
	if !always && len(scorers) > 0 {
		checks = append(checks, asserted)
	}
	return checks
}

// IgnoresAsserts reports whether some case has assertions that no scorer of t runs.
func IgnoresAsserts(t *config.Tool, cases []corpus.Case) bool {
	return !slices.ContainsFunc(t.Scorers, isAsserts) && slices.ContainsFunc(cases, func(c corpus.Case) bool { return len(c.Asserts) > 0 })
}

func isAsserts(s config.Scorer) bool { return s.Builtin && s.Use == config.Asserts }

func labelled(c *corpus.Case, s config.Scorer) error {
	if c.Expected == nil {
		return fmt.Errorf(`the case has no "expected", which scorer %s needs: label it, or remove it`, s.Name)
	}
	return nil
}

func asserted(c *corpus.Case) error {
	if len(c.Asserts) == 0 {
		return errors.New(`nothing scores the case, since it has no assertions: give it some, or list another scorer beside "asserts"`)
	}
	return nil
}

func assertable(c *corpus.Case, s config.Scorer) error {
	for i, a := range c.Asserts {
		if info, _ := builtin.Scorer(a.Use); info.NeedsModel && len(s.Allow.Models) == 0 {
			return fmt.Errorf(`assertion %d (%s) needs a model: grant one to scorer %s, with "allow: {models: [NAME]}"`, i+1, a.Use, s.Name)
		}
	}
	return nil
}

// WithSchemas returns a copy of t for reading cases and critiquing outputs. A
// schema that airlock.yaml leaves out is that of the live version, if there is one.
func (p *Project) WithSchemas(t *config.Tool) *config.Tool {
	filled := *t
	if v, err := p.liveVersion(context.Background(), t.Name); err == nil && t.Source+t.Upstream != "" {
		live, _ := p.Contract(v) // whatever runs the version tells of an error
		filled.Contract = Fill(t.Contract, live, t.Declared)
	}
	return &filled
}
