package scorers

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// operations returns what the tool really did. A write that a dry run held back
// counts, since a served call would have made it.
func operations(trace []sdk.Event) (done []sdk.Event, err error) {
	if slices.ContainsFunc(trace, func(e sdk.Event) bool { return e.Op == "dropped" && e.Target == "operations" }) {
		return nil, errors.New("the trace is incomplete, because the tool made more operations than it keeps")
	}
	for _, e := range trace {
		if !e.Denied && !e.Failed && e.Kind != "log" && e.Kind != "step" {
			done = append(done, e)
		}
	}
	return done, nil
}

// idle is true of an empty output that the label does not ask for. Doing nothing
// claims nothing and costs nothing, and must not be rewarded for that.
func idle[C any](c sdk.Case[json.RawMessage, C]) bool {
	return value.Empty(c.Output) && (!c.HasExpected || !value.Empty(c.Expected))
}
