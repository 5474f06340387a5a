package workshop

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/record"
	"github.com/airlock/airlock/host/internal/store"
)

// Feedback is what a person accepted as true of one call.
type Feedback struct {
	Time      time.Time       `json:"time"`
	Input     json.RawMessage `json:"input"`
	Output    json.RawMessage `json:"output,omitempty"`
	Corrected json.RawMessage `json:"corrected,omitempty"`
	Comment   string          `json:"comment,omitempty"`
	Findings  []string        `json:"findings,omitempty"` // of a critic that the person agreed with
}

// MaxFeedback is the most that Feedback returns.
const MaxFeedback = 50

// Feedback returns up to limit pieces, or 10 if that is zero, newest first: corrections
// that a person added to the corpus, and critics' findings that a person agreed with or
// corrected. It leaves out any about a hidden case. A case that later gets one of
// their inputs is dev.
func (w Workshop) Feedback(ctx context.Context, tool string, limit int) (_ []Feedback, err error) {
	defer w.guard(&err)
	ctx, d, err := w.open(ctx, tool)
	if err != nil {
		return nil, err
	}
	defer d.Close(ctx)
	corrections, err := d.corrections(ctx)
	if err != nil {
		return nil, err
	}
	answers, err := d.answers(ctx)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(corrections, answers)
	slices.SortStableFunc(all, func(a, b Feedback) int { return b.Time.Compare(a.Time) })
	shown := []Feedback{}
	var inputs [][]byte
	for _, f := range first(all, limitOf(limit, 10, MaxFeedback)) {
		inputs = append(inputs, f.Input)
		f.Input, f.Output, f.Corrected, f.Comment = cutJSON(f.Input), cutJSON(f.Output), cutJSON(f.Corrected), d.scrub.text(f.Comment, maxText)
		shown = append(shown, f)
	}
	if err := d.Reveal(ctx, inputs...); err != nil {
		return nil, err
	}
	return shown, nil
}

// corrections returns the feedback whose correction is the label of a dev case. Such a
// case has the ID of its call. Its own input is shown, since a person may have edited it.
func (d *desk) corrections(ctx context.Context) (accepted []Feedback, err error) {
	hidden := d.HiddenTest()
	err = d.store.View(ctx, func(tx *store.Tx) error {
		for _, c := range d.Dev {
			if !record.IsID(c.ID) {
				continue
			}
			given, err := tx.Feedback(c.ID)
			i := slices.IndexFunc(given, func(f store.Feedback) bool { return f.Correction != nil && jsonx.Equal(f.Correction, c.Expected) })
			if err != nil {
				return err
			} else if i < 0 {
				continue
			}
			call, err := tx.Call(c.ID)
			if err != nil {
				return err
			}
			if call.Tool == d.Tool.Name && !hidden("", call.Args) {
				accepted = append(accepted, Feedback{Time: given[i].Time, Input: c.Input, Output: call.Output, Corrected: c.Expected, Comment: given[i].Comment})
			}
		}
		return nil
	})
	return accepted, err
}

func (d *desk) answers(ctx context.Context) (accepted []Feedback, err error) {
	q, err := d.w.Rollout.Queue(ctx, d.Tool.Name, true)
	hidden := d.HiddenTest()
	for _, item := range q.Items {
		a := item.Answer
		if item.Finding.Critic == "" || item.Input == nil || a == nil || !a.Agree && a.Corrected == nil || hidden(item.Case, item.Input) {
			continue
		}
		f := Feedback{Time: a.Time, Input: item.Input, Output: item.Output, Corrected: a.Corrected, Comment: a.Comment}
		if item.Finding.Corrected = nil; a.Agree {
			f.Findings = first(d.wordFinding(item.Finding), maxNotes)
		}
		accepted = append(accepted, f)
	}
	return accepted, err
}
