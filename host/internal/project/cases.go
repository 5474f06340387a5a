package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/store"
)

// ErrCorpus matches an error of Cases that is the file's fault, and may quote it.
var ErrCorpus = errors.New("the corpus cannot be read")

type corpusError struct{ error }

func (e corpusError) Unwrap() []error { return []error{ErrCorpus, e.error} }

// Cases is Corpus as the gate splits it: a case that was made dev for good is dev,
// whatever the file says now. That goes for all the tools that share the file.
func (p *Project) Cases(t *config.Tool, path string) (*corpus.Corpus, error) {
	c, err := Corpus(t, path)
	if err != nil {
		return nil, corpusError{err}
	}
	return c, p.Resplit(t, c)
}

// Resplit does to cases that were read some other way what Cases does to its own.
func (p *Project) Resplit(t *config.Tool, c *corpus.Corpus) error {
	marks := map[store.Hash]bool{}
	err := p.Store.View(context.Background(), func(tx *store.Tx) error { // a read waits for no writer
		for _, name := range p.sharing(t) {
			made, err := tx.MadeDev(name)
			if err != nil {
				return err
			}
			maps.Copy(marks, made)
		}
		return nil
	})
	reveal(c, marks)
	return err
}

// sharing names t, and the other tools that have its corpus.
func (p *Project) sharing(t *config.Tool) []string {
	names := []string{t.Name}
	for name, other := range p.InForce().Tools {
		if name != t.Name && other.Corpus == t.Corpus {
			names = append(names, name)
		}
	}
	return names
}

// MarksOf returns what to give store.Tx.MakeDev, so that these cases stay dev under
// another group, and with another input.
func MarksOf(cases []corpus.Case) []store.Hash {
	marks := make([]store.Hash, 0, 2*len(cases))
	for _, c := range cases {
		marks = append(marks, store.HashOf([]byte(c.Group)), InputMark(c.Input))
	}
	return marks
}

// InputMark is the mark of every case that has this input, however it is spelt.
func InputMark(input []byte) store.Hash {
	return store.HashOf(append([]byte("\x00input:"), jsonx.Spelling(input)...))
}

// reveal moves the marked cases to dev, and with them all that are linked to them
// by a group or an input. The corpus keeps its hash unless a case moves.
func reveal(c *corpus.Corpus, marked map[store.Hash]bool) {
	if len(marked) == 0 {
		return
	}
	hidden := map[store.Hash][]int{} // by each of their marks
	var reached []store.Hash
	for i := range c.Cases {
		if c.Cases[i].Split != corpus.Hidden {
			continue
		}
		for _, mark := range MarksOf(c.Cases[i : i+1]) {
			if hidden[mark] = append(hidden[mark], i); marked[mark] {
				reached = append(reached, mark)
			}
		}
	}
	var moved []string
	for next := 0; next < len(reached); next++ {
		for _, i := range hidden[reached[next]] {
			if c.Cases[i].Split == corpus.Hidden {
				c.Cases[i].Split = corpus.Dev
				moved, reached = append(moved, c.Cases[i].ID), append(reached, MarksOf(c.Cases[i:i+1])...)
			}
		}
		delete(hidden, reached[next])
	}
	if slices.Sort(moved); len(moved) > 0 {
		c.Hash = string(store.HashOf([]byte(c.Hash + "\x00" + strings.Join(moved, "\x00"))))
	}
}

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
