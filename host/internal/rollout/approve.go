package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/worker"
)

// ApproveOptions let a person set the gate's verdict aside. The zero value
// approves a candidate in review.
type ApproveOptions struct {
	// Override is why an unproven or rejected candidate should go on to shadow
	// and review all the same.
	Override string
	// Now, with Override, makes any version that built live at once.
	Now bool
}

// Approve makes a candidate in review live, or a canary if its tool has that step.
// If the live version, corpus or rubric has changed since it was judged, it is
// judged again first; should that take it out of review, the outcome says where
// to, and is Failed. For a new tool it also writes the source and the entry.
func (r Rollout) Approve(ctx context.Context, id string, opts ApproveOptions) (Outcome, error) {
	reason := strings.TrimSpace(opts.Override)
	if reason == "" && (opts.Now || opts.Override != "") {
		return Outcome{}, errors.New("say why the gate is being set aside, with --override REASON")
	}
	v, err := r.version(ctx, id)
	if err != nil {
		return Outcome{}, err
	}
	why := gate.Reason{Code: CodeOverrideReason, Message: reason}
	switch {
	case v.Kind == gate.KindNewTool && (unjudged(v) || v.State == gate.Live && reason == ""):
		v, err = r.approveTool(ctx, v, opts, why)
	case v.Removed():
		v, err = r.change(ctx, nil, v.ID, func(m *mover) error { return m.approveUnjudged(opts, why) })
	case opts.Now:
		v, err = r.hotfix(ctx, v, why)
	case reason != "":
		v, err = r.decide(ctx, v, func(m *mover) error { return m.override(why) })
	default:
		v, err = r.decide(ctx, v, (*mover).approve)
	}
	if err != nil {
		return Outcome{}, err
	}
	outcome := outcomeOf(v)
	outcome.Failed = reason == "" && v.State != gate.Live && v.State != gate.Canary
	return outcome, nil
}

func (m *mover) approve() error {
	if err := checkServed(m.live); err != nil {
		return err
	}
	before := m.v
	if m.v.State == gate.Review {
		if err := m.refresh(); err != nil {
			return err
		}
	}
	event, err := m.endWindow()
	if err != nil || event == gate.EventInterrupt || event == gate.EventTrafficDoubt && before.State == gate.Shadow {
		return err // nobody has seen those doubts yet
	}
	if m.v.State != gate.Review && (m.v.State != before.State || m.v.Judgement != before.Judgement) {
		return nil // new evidence has decided; keep those moves
	}
	return m.move(gate.EventApprove)
}

// override sets aside the verdict that holds now, which is gathered first if need be.
func (m *mover) override(why gate.Reason) error {
	if _, err := gate.Next(m.v.State, gate.EventOverride, gate.Facts{Built: m.v.Module != ""}); err != nil {
		return fmt.Errorf("%s: %w", m.v.ID, err)
	}
	if m.g.stale(m.v, m.live) {
		j, verdict, err := m.recall()
		if err != nil {
			return err
		}
		m.v.Judgement, m.v.Reasons = j, verdict.Reasons
	}
	// Old counts may be what rejected it, and would at once do so again.
	if err := m.tx.ForgetTraffic(m.pair()); err != nil {
		return err
	}
	m.v.Route = gate.RouteOverride
	return m.move(gate.EventOverride, why)
}

// hotfix needs no corpus and no scorer, since those may be what is broken.
func (r Rollout) hotfix(ctx context.Context, v store.Version, why gate.Reason) (store.Version, error) {
	if v.Module != "" { // or else the gate has words for it
		if err := r.loads(ctx, v); err != nil {
			return v, err
		}
	}
	return r.change(ctx, nil, v.ID, func(m *mover) error {
		m.v.Route = gate.RouteOverride
		return m.move(gate.EventHotfix, why)
	})
}

// loads checks that a server could load v under today's limits. It does
// without the grants, and if need be without Wasmtime: the server may have secrets
// and programs that this process lacks, and a way back must not depend on those.
func (r Rollout) loads(ctx context.Context, v store.Version) error {
	t, err := r.Project.Current(v.Tool)
	if err != nil {
		return err
	}
	t.Allow = config.Allow{}
	if _, err := worker.FindWasmtime(); err != nil {
		t.Placement.Engine = host.Wazero
	}
	r.progress("loading", 0, 0)
	loaded, err := r.Project.LoadVersion(ctx, t, v)
	if err != nil {
		return examined(v.ID+" cannot go live", err)
	}
	return loaded.Close()
}

// Reject turns a candidate away. The reason may be empty.
func (r Rollout) Reject(ctx context.Context, id, reason string) (Outcome, error) {
	v, err := r.version(ctx, id)
	if err != nil {
		return Outcome{}, err
	}
	why := gate.Reason{Code: CodeRejected, Message: cmp.Or(strings.TrimSpace(reason), "a person rejected it")}
	v, err = r.change(ctx, nil, v.ID, func(m *mover) error {
		m.v.Reasons = nil
		return m.move(gate.EventReject, why)
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcomeOf(v), nil
}
