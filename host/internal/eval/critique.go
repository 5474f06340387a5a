package eval

import (
	"context"
	"encoding/json"

	"github.com/airlock/airlock/host/internal/critic"
)

// Panel is a tool's critics. They run once all cases are scored, so that neither
// their findings nor their faults can change a score.
type Panel struct {
	Critics       []critic.Critic
	Schema        json.RawMessage // of the output; it may be nil
	MinConfidence float64
	// All has them look at the outputs that pass, too.
	All bool
}

// critique has the panel look at each output that did not pass. A case on which
// a scorer failed is not known to be one.
func (r *runner) critique(ctx context.Context, from, to int) error {
	ctx = withReplies(ctx, r.cases[from:to])
	for i := from; i < to; i++ {
		result := &r.results[i]
		if result.Passed && !r.Panel.All || result.Error != nil || result.unscored() {
			continue
		}
		call := critic.Call{
			Input: result.Input, Output: result.Output, Expected: result.Expected,
			Schema: r.Panel.Schema, Trace: r.traces[i], Seed: seedOf(&r.cases[i]),
		}
		for _, c := range r.Panel.Critics {
			finding, err := c.Critique(ctx, call, r.Panel.MinConfidence)
			if err != nil {
				return err
			}
			result.Critiques = append(result.Critiques, finding)
			result.LowConfidence = result.LowConfidence || finding.LowConfidence
		}
	}
	return nil
}
