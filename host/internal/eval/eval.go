// Package eval runs a tool over cases and scores its results. It takes loaded
// plugins, and neither builds nor stores anything.
//
// Failure is never success: a tool's error scores 0 and counts in every mean,
// and a scorer's failure makes the whole run inconclusive.
package eval

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/tool"
)

// Options adjust a run. They may be nil.
type Options struct {
	// Progress is called after each case, never concurrently.
	Progress func(done, total int)
	// MaxTimeouts stops the run once so many cases have timed out; zero never
	// does. The cases left count as errors that score 0, and the report is marked
	// Stopped. See Report.TimeoutLimit.
	MaxTimeouts int
	// Offline denies the tool all HTTP, so that it cannot send its inputs anywhere.
	Offline bool
}

// CodeNotRun is the error of a case that a stopped run left out.
const CodeNotRun host.Code = "not_run"

var errStopped = errors.New("too many timeouts")

// Run calls the tool on every case, in parallel and without side effects, and
// has each scorer judge each result. The error is for a cancelled context or
// unusable scorers; whatever a plugin does is in the report.
func Run(ctx context.Context, t *tool.Tool, scorers []Scorer, cases []corpus.Case, opts *Options) (*Report, error) {
	if err := checkScorers(scorers); err != nil {
		return nil, err
	}
	r := runner{tool: t, scorers: scorers, cases: cases, results: make([]Result, len(cases))}
	if opts != nil {
		r.Options = *opts
	}
	notRun := &host.Error{Code: CodeNotRun, Message: "not run: too many other cases timed out"}
	for i, c := range cases {
		r.results[i] = Result{ID: c.ID, Group: c.Group, Tags: c.Tags, Split: c.Split, Pinned: c.Pinned, Error: notRun}
	}
	if err := inParallel(ctx, len(cases), r.runCases); err != nil && !errors.Is(err, errStopped) {
		return nil, err
	}
	report := summarize(scorers, r.results)
	fields, err := r.fields(ctx, report.Stopped)
	if err != nil {
		return nil, err
	}
	report.Fields = fields
	return report, nil
}

type runner struct {
	Options
	tool    *tool.Tool
	scorers []Scorer
	cases   []corpus.Case
	results []Result

	mu             sync.Mutex
	done, timeouts int
}

func (r *runner) runCases(ctx context.Context, from, to int) error {
	requests := make([]tool.Request, to-from)
	for i, c := range r.cases[from:to] {
		requests[i] = tool.Request{Args: c.Input, Options: *callOptions(c)}
		requests[i].Options.Offline = r.Offline
	}
	outcomes, err := r.tool.Batch(ctx, requests)
	for i := 0; i < len(outcomes) && err == nil; i++ {
		err = r.scoreCase(ctx, from+i, outcomes[i], &host.CallOptions{DryRun: true, Seed: requests[i].Options.Seed})
	}
	return err
}

func (r *runner) scoreCase(ctx context.Context, i int, outcome tool.Outcome, opts *host.CallOptions) error {
	c := r.cases[i]
	result := r.results[i]
	result.record(outcome)
	if outcome.Status == tool.OK {
		for _, s := range r.scorers {
			score, err := s.score(ctx, c, outcome, opts)
			if err != nil {
				return err
			}
			result.Scores = append(result.Scores, score)
		}
		result.Score = weightedMean(r.scorers, result.Scores)
	}
	r.results[i] = result
	return r.finished(result)
}

func (r *runner) finished(result Result) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	if r.Progress != nil {
		r.Progress(r.done, len(r.cases))
	}
	if result.timedOut() {
		if r.timeouts++; r.timeouts == r.MaxTimeouts {
			return errStopped
		}
	}
	return nil
}

// callOptions seeds a call from the case's input alone, so that every version
// meets the same clock and random numbers, and learns nothing from them.
func callOptions(c corpus.Case) *host.CallOptions {
	sum := digest(c.Input)
	return &host.CallOptions{DryRun: true, Seed: binary.BigEndian.Uint64(sum[:]) | 1}
}

// digest is the same for every spelling of a JSON value.
func digest(value []byte) [sha256.Size]byte {
	if canonical, err := jsonx.Canonical(value); err == nil {
		value = canonical
	}
	return sha256.Sum256(value)
}
