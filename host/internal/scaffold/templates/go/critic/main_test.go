package main

import (
	"reflect"
	"testing"

	"github.com/airlock/airlock/sdk"
)

// A critic that uses HTTP or a model can be tested too: see package sdk/sdktest.
func TestReview(t *testing.T) {
	for _, test := range []struct {
		name   string
		output map[string]any
		want   sdk.Critique
	}{
		{"complete", map[string]any{"city": "Oslo"}, sdk.Critique{Confidence: 1}},
		{"missing", map[string]any{"zip": "0150"}, sdk.Critique{Missing: []string{"city"}, Confidence: 1}},
		{"placeholders", map[string]any{"city": "N/A", "zip": "0000"}, sdk.Critique{Confidence: 0.8, Wrong: []sdk.Wrong{
			{Path: "city", Reason: `"N/A" is a placeholder`},
			{Path: "zip", Reason: `"0000" is a placeholder`},
		}}},
	} {
		got, err := review(sdk.Case[map[string]any, config]{
			Output: test.output,
			Schema: []byte(`{"required": ["city"]}`),
			Config: config{Placeholders: []string{"0000"}},
		})
		if err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, %v; want %+v", test.name, got, err, test.want)
		}
	}
}
