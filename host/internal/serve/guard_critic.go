package serve

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/guard"
	"github.com/airlock/airlock/host/internal/schema"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// critique shows a sample of the results that passed the guards to the tool's
// critics. Critics only advise, so a call does not fail for want of them.
func (v *vetting) critique(ctx context.Context) {
	c, g := v.call, &v.server.guards
	how := c.entry.Critique
	if c.outcome.Status != tool.OK || rand.Float64() >= how.Sample {
		return
	}
	sample := v.sample()
	if !how.Inline {
		var loaded bool
		if sample.Panel, loaded = g.panels.get(c.tool); loaded {
			g.queue.Offer(sample)
		}
		return
	}
	panel, loaded := g.panels.await(ctx, c.tool)
	if !loaded {
		return
	}
	sample.Found = guard.Critique(ctx, panel, c.args, c.outcome.Value, c.outcome.Trace)
	sample.LogFailures(v.server.log)
	if sample.Found.Unsure() {
		g.queue.Offer(sample)
	}
	v.objections = append(v.objections, sample.Found.Objections()...)
	if how.Correct == nil {
		return
	}
	if f, ok := sample.Found.Correction(c.outcome.Value, *how.Correct); ok {
		if err := v.correct(ctx, f); err != nil {
			v.server.log.Warn("correction not used", "tool", c.tool, "call", c.id, "critic", f.Critic, "reason", sample.Shown(err.Error()))
		}
	}
}

// correct puts a correction in place of the result, if it passes all that the result had to.
func (v *vetting) correct(ctx context.Context, f critic.Finding) error {
	c := v.call
	output, err := v.server.outputSchema(ctx, c.version)
	if err != nil {
		return err
	}
	if err := output.Validate(f.Corrected); err != nil {
		return err
	}
	if tooLarge := v.cap.Refuse(f.Corrected); tooLarge != nil {
		return tooLarge
	}
	objections := v.guards.Result(ctx, c.args, f.Corrected)
	if objections.Block() != nil {
		return errors.New(objections[len(objections)-1].String())
	}
	c.outcome.Value, c.outcome.Content = f.Corrected, nil
	c.note("corrected", map[string]any{"critic": f.Critic, "confidence": f.Confidence})
	v.objections = append(append(v.objections, objections...), guard.Objection{By: "critic " + f.Critic, Reason: "its correction replaced the result"})
	return nil
}

// outputSchema returns that of a stored version, which may not be airlock.yaml's.
func (s *Server) outputSchema(ctx context.Context, id string) (*schema.Schema, error) {
	p := s.rollout.Project
	stored, err := store.Get(ctx, p.Store, func(tx *store.Tx) (store.Version, error) { return tx.Version(id) })
	if err != nil {
		return nil, err
	}
	contract, err := p.Contract(stored)
	if err != nil {
		return nil, err
	}
	return schema.Compile(contract.OutputSchema)
}
