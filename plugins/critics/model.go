package critics

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/verdict"
	"github.com/airlock/airlock/sdk"
)

// ModelConfig is the config of [Model].
type ModelConfig struct {
	Rubric string `json:"rubric"`
	verdict.Config
}

const modelTask = "Find what is missing or wrong in the output of a program. The input is what the program was given. " +
	"Where they are present, the schema is what the output must fit, the reference is an output known to be good, " +
	"and the trace is what the program did. Name places in the output by paths such as items[0].qty; " +
	"the empty path is the whole output."

var modelKeys = []verdict.Key{
	{Name: "missing", Holds: "a list of the paths that the output should have and lacks"},
	{Name: "wrong", Holds: `a list of {"path": ..., "reason": ...}, one for each wrong value`},
	{Name: "corrected", Holds: "the whole output as it should be, or null if it is right or you cannot tell", Nullable: true},
	{Name: "confidence", Holds: "the probability, from 0 to 1, that your critique is right and complete"},
}

// Model reports what a model objects to. The confidence is the model's own word.
func Model(c sdk.Case[json.RawMessage, ModelConfig]) (sdk.Critique, error) {
	if value.Empty(c.Output) {
		return objectToAll("the output is empty"), nil
	}
	if len(c.Output) > verdict.MaxOutput {
		return objectToAll(verdict.TooLong), nil
	}
	q := verdict.Question{Task: modelTask, Keys: modelKeys, Parts: []verdict.Part{
		{Name: "input", JSON: c.Input},
		{Name: "schema", JSON: c.Schema},
		{Name: "reference", JSON: c.Expected},
		{Name: "trace", JSON: abridge(c.Trace)},
		{Name: "output", JSON: c.Output},
	}}
	if c.Config.Rubric != "" {
		q.Task += "\n\nRubric:\n" + c.Config.Rubric
	}
	var v struct {
		sdk.Critique
		Corrected json.RawMessage `json:"corrected"` // raw, so that no number is rounded
	}
	if err := c.Config.Ask(q, &v); err != nil {
		return sdk.Critique{}, err
	}
	if err := checkCritique(v.Critique); err != nil {
		return sdk.Critique{}, fmt.Errorf("the model's critique: %w", err)
	}
	if v.Corrected != nil {
		v.Critique.Corrected = value.Decode(v.Corrected)
	}
	return finish(v.Critique, c.Schema)
}

func checkCritique(c sdk.Critique) error {
	if c.Confidence < 0 || c.Confidence > 1 {
		return fmt.Errorf("its confidence, %v, is outside 0..1", c.Confidence)
	}
	if i := slices.IndexFunc(c.Wrong, func(w sdk.Wrong) bool { return w.Reason == "" }); i >= 0 {
		return fmt.Errorf("it gives no reason why %q is wrong", value.Clip(c.Wrong[i].Path))
	}
	return nil
}

// maxEvents is how much of a trace the model is shown.
const maxEvents = 50

// abridge leaves out logs, and keeps the first events, each cut short.
func abridge(trace []sdk.Event) json.RawMessage {
	events := slices.DeleteFunc(slices.Clone(trace), func(e sdk.Event) bool { return e.Kind == "log" })
	if len(events) == 0 {
		return nil
	}
	if more := len(events) - maxEvents; more > 0 {
		events = append(events[:maxEvents], sdk.Event{Kind: "log", Detail: fmt.Sprintf("%d more events are not shown", more)})
	}
	for i, e := range events {
		events[i].Target, events[i].Detail = value.Clip(e.Target), value.Clip(e.Detail)
	}
	return value.Encode(events)
}
