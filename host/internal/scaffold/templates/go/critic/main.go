// This critic finds the fields of an output that are missing, or hold a placeholder.
package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/sdk"
)

// config is the critic's config in airlock.yaml.
type config struct {
	Placeholders []string `json:"placeholders"` // beside the usual ones
}

var usual = []string{"", "?", "n/a", "tbd", "todo", "unknown"}

// review needs no label, so it can judge any call. The SDK itself reports an output
// that is not an object.
func review(c sdk.Case[map[string]any, config]) (sdk.Critique, error) {
	var schema struct{ Required []string }
	_ = json.Unmarshal(c.Schema, &schema) // a tool without a schema requires nothing

	critique := sdk.Critique{Confidence: 1}
	for _, key := range schema.Required {
		if c.Output[key] == nil {
			critique.Missing = append(critique.Missing, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Output)) {
		if text, ok := c.Output[key].(string); ok && c.Config.isPlaceholder(text) {
			critique.Wrong = append(critique.Wrong, sdk.Wrong{Path: key, Reason: fmt.Sprintf("%q is a placeholder", text)})
			critique.Confidence = 0.8 // it may be the real value
		}
	}
	return critique, nil
}

func (c config) isPlaceholder(text string) bool {
	return slices.ContainsFunc(slices.Concat(usual, c.Placeholders), func(placeholder string) bool {
		return strings.EqualFold(strings.TrimSpace(text), placeholder)
	})
}

func init() { sdk.Critic(review) }

func main() {} // never runs
