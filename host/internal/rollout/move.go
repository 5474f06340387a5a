package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// Reasons that people give, beside those that the gate finds.
const (
	CodeOverrideReason gate.Code = "override_reason"
	CodeRejected       gate.Code = "rejected"
	CodeRolledBack     gate.Code = "rolled_back"
)

// errUnjudged ends a transaction that needs evidence which is not yet gathered.
var errUnjudged = errors.New("its live version, corpus or rubric keeps changing while it is judged: try again")

// maxTrials bounds how often one operation judges a candidate.
const maxTrials = 3

// mover moves one version, inside a write transaction. Every change of state
// after a version is added goes through it.
type mover struct {
	Rollout
	tx      *store.Tx
	g       *grounds      // nil for moves that need no evidence
	critics store.Hash    // identifies those of g
	v, live store.Version // live is zero for a new tool
	keeping keeping
}

// change runs f on the version as it is now, and returns it as f left it.
func (r Rollout) change(ctx context.Context, g *grounds, id string, f func(*mover) error) (store.Version, error) {
	m := &mover{Rollout: r, g: g}
	if g != nil {
		m.critics = r.criticsOf(ctx, g.tool)
	}
	err := m.update(ctx, func(tx *store.Tx) (err error) {
		m.tx = tx
		if m.v, err = tx.Version(id); err != nil {
			return err
		}
		if m.live, err = liveBeside(tx, m.v); err != nil {
			return err
		}
		return f(m)
	})
	return m.v, err
}

// decide is change for moves that rest on evidence. When f finds that there is
// none for the present live version, corpus and rubric, decide gathers it
// outside the transaction, reads the files again, and starts f over.
func (r Rollout) decide(ctx context.Context, v store.Version, f func(*mover) error) (store.Version, error) {
	for trials := 0; ; trials++ {
		g, err := r.grounds(v.Tool)
		if err == nil {
			err = r.noteGrounds(ctx, g)
		}
		if err != nil {
			return v, err
		}
		moved, err := r.change(ctx, g, v.ID, f)
		if !errors.Is(err, errUnjudged) || trials == maxTrials {
			return moved, err
		}
		if err := r.judge(ctx, g, v); err != nil {
			return v, err
		}
	}
}

// refresh gives the version the verdict that holds now, and moves it accordingly.
func (m *mover) refresh() error {
	j, verdict, err := m.recall()
	if err != nil || j == m.v.Judgement {
		return err
	}
	if m.v.State != gate.Evaluating {
		why := gate.Reason{Message: "its evidence no longer holds"}
		if err := m.move(gate.EventRejudge, why); err != nil {
			return err
		}
	}
	m.v.Judgement, m.v.Route, m.v.Reasons = j, verdict.Route, nil
	return m.move(verdict.Event, verdict.Reasons...)
}

func (m *mover) recall() (store.Judgement, gate.Verdict, error) {
	j, ok, err := m.tx.Recall(m.g.basis(m.v, m.live))
	if !ok {
		return j, gate.Verdict{}, cmp.Or(err, fmt.Errorf("%s: %w", m.v.ID, errUnjudged))
	}
	var e Evidence
	err = m.Project.Store.BlobJSON(j.Evidence, &e)
	return j, e.Verdict, err
}

// move applies one event, for these reasons, and logs it.
func (m *mover) move(event gate.Event, reasons ...gate.Reason) error {
	facts, more, err := m.facts(event)
	if err != nil {
		return err
	}
	to, err := gate.Next(m.v.State, event, facts)
	if err != nil {
		return fmt.Errorf("%s: %w", m.v.ID, err)
	}
	switch to {
	case gate.Live:
		err = m.replaceLive(event)
	case gate.Shadow:
		err = m.tx.AddTraffic(m.pair(), m.now(), gate.Traffic{}, nil)
	case gate.Canary:
		err = m.tx.StartCanary(m.pair(), m.now())
	}
	if err != nil {
		return err
	}
	m.v.State = to
	for _, reason := range slices.Concat(reasons, more) {
		if !slices.Contains(m.v.Reasons, reason) {
			m.v.Reasons = append(m.v.Reasons, reason)
		}
	}
	return m.tx.Save(m.v, m.act(string(event), reasons...))
}

// replaceLive retires the live version to make way. No rewrite gets past it without
// evidence that holds now, but by a hotfix or a rollback.
func (m *mover) replaceLive(event gate.Event) (err error) {
	if m.v.Kind == gate.KindNewTool && unjudged(m.v) {
		return m.becomeFirst()
	}
	if event != gate.EventHotfix && event != gate.EventRollBack && !m.v.Removed() && m.g.stale(m.v, m.live) {
		return fmt.Errorf("%s: %w", m.v.ID, errUnjudged)
	}
	if err := m.intact(m.v); err != nil {
		return err
	}
	if err := m.keepForRollback(); err != nil {
		return err
	}
	if err := m.interruptCanary(); err != nil {
		return err
	}
	back, err := m.goesBack()
	if err != nil {
		return err
	}
	if !back && m.live.Removed() { // no rollback, such as the watch's, may lead to a removal
		m.v.Previous = m.live.Previous
	} else if !back {
		m.v.Previous = m.live.ID
	}
	if m.live.State, err = gate.Next(m.live.State, gate.EventRetire, gate.Facts{}); err != nil {
		return err
	}
	return m.tx.Save(m.live, m.act(string(gate.EventRetire), gate.Reason{Message: "replaced by " + m.v.ID}))
}

// goesBack reports whether rollbacks from the live version lead to this one. If
// so it keeps its own way back, so that rollbacks go on through history and
// never round in a circle.
func (m *mover) goesBack() (bool, error) {
	seen := map[string]bool{"": true}
	for id := m.live.Previous; !seen[id]; {
		earlier, err := m.tx.Version(id)
		if err != nil {
			return false, err
		}
		seen[id], id = true, earlier.Previous
	}
	return seen[m.v.ID], nil
}

func (m *mover) pair() store.Pair { return store.Pair{Candidate: m.v.ID, Live: m.live.ID} }
