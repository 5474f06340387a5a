package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
)

// judge sees to it that the verdict cache has a judgement of v on these grounds,
// against the version now live, and what today's critics say. It moves nothing, so
// an interruption leaves v as it was. Trials of one tool take turns, since each depends on the ledger
// that the last one left.
func (r Rollout) judge(ctx context.Context, g *grounds, v store.Version) error {
	if changed, err := r.adoptCallers(ctx, g); changed {
		return err // whoever wants the verdict will ask again, on the new grounds
	}
	r.progress("waiting for the gate", 0, 0)
	unlock, err := r.Project.Store.Lock(ctx, v.Tool)
	if err != nil {
		return err
	}
	defer unlock()

	t := &trial{Rollout: r, g: g, candidate: v}
	if t.live, err = r.storedLive(ctx, v.Tool); err != nil || t.live.ID == v.ID {
		return err
	}
	if err := checkServed(t.live); err != nil {
		return err
	}
	t.basis = g.basis(v, t.live)
	ctx, _ = t.Project.StartRun(ctx, project.RunOptions{})
	defer t.Project.Store.Cache().Flush(ctx)
	if err := t.reachVerdict(ctx); err != nil {
		return err
	}
	return t.critique(ctx)
}

// trial gathers the evidence that the gate asks for, on one candidate.
type trial struct {
	Rollout
	g                       *grounds
	live, candidate         store.Version
	liveTool, candidateTool subject
	basis                   store.Hash

	evidence Evidence
	hidden   *HiddenResults // nil unless attempt was made
	attempt  store.Attempt
}

// reachVerdict sets the evidence, from the cache if it can.
func (t *trial) reachVerdict(ctx context.Context) error {
	if settled, err := t.settled(ctx); settled || err != nil {
		return err
	}
	t.evidence = Evidence{Live: t.live.ID, Corpus: t.g.corpus.Hash, Rubric: t.g.rubric.Hash}
	if err := t.hold(ctx); err != nil {
		return err
	}
	return t.record(ctx)
}

// settled reports whether the cache has a verdict that stands. One that was
// inconclusive on dev does not: it cost nothing, and the scorer may work now.
// Nor does one that a model's or upstream's fault ended, wherever that was.
func (t *trial) settled(ctx context.Context) (settled bool, err error) {
	err = t.Project.Store.View(ctx, func(tx *store.Tx) error {
		j, ok, err := tx.Recall(t.basis)
		if !ok {
			return err
		}
		var hidden HiddenResults
		if err = t.Project.Store.BlobJSON(j.Evidence, &t.evidence); err == nil && j.Hidden != "" {
			err = t.Project.Store.BlobJSON(j.Hidden, &hidden)
		}
		settled = !t.evidence.inconclusive() && !t.evidence.foundSpent() && hidden.Fault == ""
		return err
	})
	return settled, err
}

func (t *trial) hold(ctx context.Context) (err error) {
	if t.g.tool.Corpus != "" {
		defer t.preload(ctx, t.g.rubric)()
	}
	t.progress("loading", 0, 0)
	t.candidateTool, err = t.subjectFor(ctx, t.g, t.candidate)
	if reason, ok := blame(err); ok { // under limits that have changed since it was proposed
		t.evidence.Verdict = gate.Verdict{Event: gate.EventFail, Reasons: []gate.Reason{reason}}
		return nil
	} else if err != nil {
		return err
	}
	defer t.candidateTool.Close()
	if t.liveTool, err = t.subjectFor(ctx, t.g, t.live); err != nil {
		return fmt.Errorf("cannot compare %[1]s with the live version (airlock approve %[1]s --override REASON --now replaces it unjudged): %w", t.candidate.ID, err)
	}
	defer t.liveTool.Close()

	first, err := t.onDev(ctx)
	if err != nil {
		return err
	}
	var last gate.Verdict
	switch first.Needs {
	case gate.NeedsHidden:
		last, err = t.onHidden(ctx)
	case gate.NeedsTiming:
		last, err = t.onTiming(ctx)
	default:
		t.evidence.Verdict = first
		return nil
	}
	last.Reasons = slices.Concat(first.Reasons, last.Reasons)
	t.evidence.Verdict = last
	return err
}

// record ends the attempt and caches the verdict together, so that a result
// that was paid for is never lost, and never drawn twice. An attempt that a fault
// ended drew none, and stays open like one that was interrupted.
func (t *trial) record(ctx context.Context) (err error) {
	j := store.Judgement{Basis: t.basis}
	if j.Evidence, err = t.Project.Store.PutJSON(t.evidence); err != nil {
		return err
	}
	if t.hidden != nil {
		if j.Hidden, err = t.Project.Store.PutJSON(t.hidden); err != nil {
			return err
		}
	}
	event := t.evidence.Verdict.Event
	return t.Project.Store.Update(ctx, func(tx *store.Tx) error {
		if t.hidden != nil && t.hidden.Fault == "" {
			if err := tx.Finish(t.attempt, event == gate.EventPass, t.act(actionAttempt)); err != nil {
				return err
			}
		}
		return tx.Remember(t.candidate, j, t.act(actionJudge, gate.Reason{Message: fmt.Sprintf("against %s: %s", t.live.ID, event)}))
	})
}
