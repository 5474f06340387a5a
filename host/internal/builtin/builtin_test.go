package builtin_test

import (
	"encoding/json"
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/builtin"
)

func TestEveryScorerRunsInTheSandbox(t *testing.T) {
	module, err := builtin.Module()
	if err != nil {
		t.Fatal(err)
	}
	h, err := host.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	p, err := h.Load(t.Context(), module, nil)
	if err != nil {
		t.Fatal(err)
	}

	cases := map[string]struct {
		config string
		want   float64
	}{
		"exact":       {`{}`, 0},
		"fields":      {`{}`, 0.5},
		"json_schema": {`{"schema":{"required":["a"]}}`, 1},
		"levenshtein": {`{}`, 12.0 / 13},
	}
	for _, info := range builtin.Scorers() {
		if found, ok := builtin.Scorer(info.Name); !ok || found.Export != info.Export {
			t.Errorf("Scorer(%q) = %v, %v", info.Name, found, ok)
		}
		unlabelled := `{"output":{"a":1,"b":2},"config":` + cases[info.Name].config
		result, err := p.Call(t.Context(), info.Export, []byte(unlabelled+`,"expected":{"a":1,"b":3}}`), nil)
		var got struct{ Score float64 }
		if err != nil || json.Unmarshal(result.Output, &got) != nil || got.Score != cases[info.Name].want {
			t.Errorf("%s: got %s, %v", info.Name, result.Output, err)
		}
		if _, err := p.Call(t.Context(), info.Export, []byte(unlabelled+"}"), nil); (err != nil) != info.NeedsExpected {
			t.Errorf("%s with no label: got %v", info.Name, err)
		}
	}
}
