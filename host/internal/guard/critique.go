package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// Findings are those of a panel's critics, in order.
type Findings []critic.Finding

// Critique has a panel look at a live result. A critic's failure is in its finding.
func Critique(ctx context.Context, panel *eval.Panel, args, output json.RawMessage, trace []host.Event) (found Findings) {
	call := critic.Call{Input: args, Output: output, Schema: panel.Schema, Trace: trace}
	for _, c := range panel.Critics {
		f, err := c.Critique(ctx, call, panel.MinConfidence)
		if err != nil {
			f = critic.Finding{Critic: c.Name, Error: &host.Error{Code: host.CodePluginError, Message: err.Error()}}
		}
		found = append(found, f)
	}
	return found
}

// Objections has one for each critic that found something missing or wrong.
func (found Findings) Objections() (all Objections) {
	for _, f := range found {
		var faults []string
		for _, path := range f.Missing {
			faults = append(faults, path+" is missing")
		}
		for _, w := range f.Wrong {
			faults = append(faults, fmt.Sprintf("%s is wrong: %s", w.Path, w.Reason))
		}
		if len(faults) > 0 {
			all = append(all, Objection{By: "critic " + f.Critic, Reason: strings.Join(faults, "; ")})
		}
	}
	return all
}

// Correction returns the most confident finding that would change an output, if it
// has at least this confidence.
func (found Findings) Correction(output json.RawMessage, confidence float64) (best critic.Finding, ok bool) {
	for _, f := range found {
		changes := len(f.Corrected) > 0 && !jsonx.Equal(f.Corrected, output)
		if changes && f.Confidence >= confidence && (!ok || f.Confidence > best.Confidence) {
			best, ok = f, true
		}
	}
	return best, ok
}
