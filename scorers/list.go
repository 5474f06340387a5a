package scorers

import (
	"encoding/json"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// ListConfig is the config of [List].
type ListConfig struct {
	Values json.RawMessage `json:"values"`
	Folding
	Threshold
}

// List scores the F1 of the output's items against the reference's, in any order.
func List(c Case[ListConfig]) (sdk.Score, error) {
	reference, err := listReference(c.Config.Values, c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	if tooLong(c.Output, c.Config.Values, c.Expected) {
		return failTooLong()
	}
	items, ok := value.Items(c.Output)
	if !ok {
		return fail("not a list: " + value.Clip(string(c.Output)))
	}
	if len(items)+len(reference) == 0 {
		return c.Config.apply(sdk.Score{Score: 1})
	}
	got, want := c.Config.spell(items), c.Config.spell(reference)
	missing, unexpected := leftOver(want, got, "missing "), leftOver(got, want, "unexpected ")
	s := overlap(len(want)-len(missing), len(got), len(want), "items")
	s.Reason = summarise(append(missing, unexpected...), len(missing)+len(unexpected))
	return c.Config.apply(s)
}

func (c ListConfig) spell(items []json.RawMessage) (spelt []string) {
	for _, item := range items {
		spelt = append(spelt, string(c.canonical(item)))
	}
	return spelt
}

// leftOver names the items that have no partner among others.
func leftOver(items, others []string, prefix string) (problems []string) {
	stock := count(others)
	for _, item := range items {
		if takeFrom(stock, []string{item}) == 0 {
			problems = append(problems, prefix+value.Clip(item))
		}
	}
	return problems
}
