package sdk

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

type call struct{ name, input, want string }

// check wants each output whole, or part of an error after "error: ".
func check(t *testing.T, h Handler, calls []call) {
	t.Helper()
	for _, c := range calls {
		output, err := h([]byte(c.input))
		if want, isError := strings.CutPrefix(c.want, "error: "); isError {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %s, %v; want an error with %q", c.name, output, err, want)
			}
		} else if err != nil || string(output) != want {
			t.Errorf("%s: got %s, %v; want %s", c.name, output, err, want)
		}
	}
}

func TestTool(t *testing.T) {
	root := NewTool(func(a struct{ N float64 }) (float64, error) { return math.Sqrt(a.N), nil })
	check(t, root, []call{
		{"arguments", `{"n": 9}`, "3"},
		{"no input", ``, "0"},
		{"wrong type", `{"n": "9"}`, "error: decode arguments"},
		{"trailing text", `{} x`, "error: decode arguments"},
		{"NaN", `{"n": -1}`, "error: encode result"},
	})
}

func TestScorer(t *testing.T) {
	describe := NewScorer(func(c Case[int, struct{ Mark int }]) (Score, error) {
		s := Score{Score: 1, Reason: fmt.Sprint(c.Output, c.Expected, c.HasExpected, len(c.Trace))}
		if c.Config.Mark > 0 {
			s.Pass = new(c.Output >= c.Config.Mark)
		}
		return s, nil
	})
	check(t, describe, []call{
		{"label", `{"output":1,"expected":2,"trace":[{"kind":"log"}]}`, `{"score":1,"reason":"1 2 true 1"}`},
		{"no label", `{"output":1}`, `{"score":1,"reason":"1 0 false 0"}`},
		{"null label", `{"output":1,"expected":null}`, `{"score":1,"reason":"1 0 true 0"}`},
		{"a fail is sent", `{"output":1,"config":{"mark":2}}`, `{"score":1,"pass":false,"reason":"1 0 false 0"}`},
		{"a newer host's key", `{"output":1,"novel":0}`, `{"score":1,"reason":"1 0 false 0"}`},
		{"bad output", `{"output":"x"}`, `{"score":0,"pass":false,"reason":"the output has the wrong shape: json: cannot unmarshal string into Go value of type int"}`},
		{"bad label and output", `{"output":"x","expected":"y"}`, "error: decode expected"},
		{"bad config and output", `{"output":"x","config":{"mrak":1}}`, `error: unknown field "mrak"`},
		{"not a case", `[]`, "error: decode case"},
	})
}

func TestUsageAndConfig(t *testing.T) {
	describe := NewScorer(func(c Case[string, map[string]int]) (Score, error) {
		return Score{Reason: fmt.Sprint(c.Usage, c.Config != nil, c.Trace)}, nil
	})
	check(t, describe, []call{
		{"neither", `{"output":""}`, `{"score":0,"reason":"<nil> false []"}`},
		{"both", `{"output":"","config":{},"usage":{"fuel":1,"memory":2,"tokens":3,"latency_ms":0.5,"cost":4}}`, `{"score":0,"reason":"&{1 2 3 0.5 4} true []"}`},
		{"an event's cost", `{"output":"","trace":[{"failed":true,"tokens":1,"cost":2}]}`, `{"score":0,"reason":"<nil> false [{    false false true 1 2}]"}`},
		{"bad usage", `{"output":"","usage":{"fuel":"x"}}`, "error: decode case: usage"},
		{"bad trace", `{"output":"","trace":{}}`, "error: decode case: trace"},
	})
}

func TestCritic(t *testing.T) {
	echo := NewCritic(func(c Case[json.RawMessage, struct{}]) (Critique, error) {
		return Critique{Corrected: []any{c.Input, c.Output, c.Schema}}, nil
	})
	check(t, echo, []call{
		{"raw parts", `{"input":1,"output":null,"schema":true}`, `{"corrected":[1,null,true],"confidence":0}`},
		{"no output", `{}`, `{"wrong":[{"path":"","reason":"the output has the wrong shape: unexpected end of JSON input"}],"confidence":1}`},
	})
}

type touchy struct{}

func (touchy) MarshalJSON() ([]byte, error) { panic("MarshalJSON ran") }
func (*touchy) UnmarshalJSON([]byte) error  { panic("UnmarshalJSON ran") }

func TestRegisteringRunsNoUserCode(t *testing.T) {
	defer func() {
		if r := recover(); r != nil {
			t.Error(r)
		}
	}()
	NewTool(func(touchy) (struct{ T touchy }, error) { panic("the handler ran") })
}

func TestRegisteringTwicePanics(t *testing.T) {
	e := export{registrar: "sdk.Tool"}
	h := NewTool(func(n int) (int, error) { return n, nil })
	e.register(h)
	defer func() {
		if r := recover(); !strings.Contains(fmt.Sprint(r), "sdk.Tool was called twice") {
			t.Errorf("recovered %v", r)
		}
	}()
	e.register(h)
}
