package sdk_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/airlock/airlock/sdk"
)

// A plugin passes the same function to sdk.Tool, from init.
func ExampleNewTool() {
	type args struct {
		Text string `json:"text"`
	}
	split := sdk.NewTool(func(a args) (map[string][]string, error) {
		return map[string][]string{"words": strings.Fields(a.Text)}, nil
	})

	output, err := split([]byte(`{"text": "fish & chips"}`))
	fmt.Println(string(output), err)
	// Output: {"words":["fish","&","chips"]} <nil>
}

func ExampleNewScorer() {
	type config struct {
		Within float64 `json:"within"`
	}
	near := sdk.NewScorer(func(c sdk.Case[float64, config]) (sdk.Score, error) {
		if off := math.Abs(c.Output - c.Expected); off > c.Config.Within {
			return sdk.Score{Reason: fmt.Sprint("off by ", off)}, nil
		}
		return sdk.Score{Score: 1}, nil
	})

	output, err := near([]byte(`{"output": 12, "expected": 10, "config": {"within": 0.5}}`))
	fmt.Println(string(output), err)
	// Output: {"score":0,"reason":"off by 2"} <nil>
}

func ExampleNewCritic() {
	needZIP := sdk.NewCritic(func(c sdk.Case[map[string]string, struct{}]) (sdk.Critique, error) {
		critique := sdk.Critique{Confidence: 1}
		if c.Output["zip"] == "" {
			critique.Missing = []string{"zip"}
		}
		return critique, nil
	})

	output, err := needZIP([]byte(`{"output": {"city": "Reno"}}`))
	fmt.Println(string(output), err)
	// Output: {"missing":["zip"],"confidence":1} <nil>
}
