package eval

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// spareTimeouts is how many more timeouts than the live version's stop a candidate's run.
const spareTimeouts = 5

// TimeoutLimit is the Options.MaxTimeouts for a candidate, given the live
// version's report on the same cases. Stopping can only hurt the candidate: the
// gate rejects a stopped run. Run the live version itself with no limit.
func (r *Report) TimeoutLimit() int { return r.Timeouts + spareTimeouts }

// Compare pairs the reports of two versions on the same cases, for the gate.
func Compare(live, candidate *Report) (gate.Comparison, error) {
	return gate.Compare(live.gateRun(), candidate.gateRun())
}

func (r *Report) gateRun() gate.Run {
	run := gate.Run{Inconclusive: r.Inconclusive, Fault: r.Fault, Stopped: r.Stopped, Cases: make([]gate.Case, len(r.Results))}
	for i, result := range r.Results {
		run.Cases[i] = result.gateCase()
	}
	return run
}

// overhear notes all that a scorer can be set to judge: the output, and the steps.
func (r *Result) overhear(trace []host.Event) {
	r.said = slices.Clip(r.Output)
	for _, event := range trace {
		if event.Kind == "step" {
			r.said = append(r.said, event.Detail...)
		}
	}
	r.Appeal = gate.FindAppeal(r.said, r.given())
}

func (r *Result) given() []byte { return slices.Concat(r.Input, r.Expected) }

func (r *Result) gateCase() gate.Case {
	c := gate.Case{ID: r.ID, Group: r.Group, Tags: r.Tags, Pinned: r.Pinned, Score: r.Score, Fuel: r.Fuel, Appeal: r.Appeal}
	if r.said != nil {
		c.Said, c.Given = r.said, r.given()
	}
	if r.Error != nil {
		c.Failed, c.Output = true, string(r.Error.Code)
	} else {
		sum := sha256.Sum256(jsonx.Spelling(r.Output))
		c.Output = hex.EncodeToString(sum[:])
	}
	for _, d := range r.Denials {
		c.Denials = append(c.Denials, strings.TrimSpace(d.Kind+" "+d.Op+" "+d.Target))
	}
	return c
}
