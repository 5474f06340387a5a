package builtin_test

import (
	"encoding/json"
	"testing"

	"github.com/airlock/airlock/host/internal/builtin"
)

// What the modules do is tested in conformance/scorers_test.go.

func TestBundle(t *testing.T) {
	size := func(b builtin.Bundle) int {
		module, err := b.Module()
		if err != nil {
			t.Fatal(err)
		}
		return len(module)
	}
	isJSON, _ := builtin.Scorer("is_json")
	rules, _ := builtin.Critic("rules")

	var b builtin.Bundle
	b.Add(isJSON, nil, json.RawMessage(`{"type":"object"}`))
	lean := b
	b.Add(isJSON, json.RawMessage(`{"schema":true}`), nil)
	if size(lean) >= size(b) || lean.Config() != nil {
		t.Errorf("a schema took the module from %d bytes to %d; config %v", size(lean), size(b), lean.Config())
	}
	b.Add(isJSON, json.RawMessage(`{"schema":true}`), nil)
	b.Add(rules, nil, json.RawMessage(`{"type":"object"}`))
	if got := b.Config()["schemas"]; got != `[true,{"type":"object"}]` {
		t.Errorf("got %s", got)
	}
}
