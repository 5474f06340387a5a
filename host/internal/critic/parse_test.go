package critic

import (
	"reflect"
	"strings"
	"testing"
)

const whole = `{"missing": ["zip"], "wrong": [{"path": "city", "reason": "not in the text"}], "corrected": {"a": 1}, "confidence": 0.5, "low_confidence": true, "error": {}}`

func TestParse(t *testing.T) {
	for answer, want := range map[string]Finding{
		whole: {Missing: []string{"zip"}, Wrong: []Wrong{{"city", "not in the text"}}, Corrected: []byte(`{"a": 1}`), Confidence: 0.5},
		`{"confidence": 0, "missing": null, "corrected": null}`: {},
	} {
		if got, err := Parse([]byte(answer)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", answer, got, err)
		}
	}
	for answer, want := range map[string]string{
		``: "the answer was", `0.9`: "the answer was", `{"confidence": 0, "confidence": 1}`: "the answer was",
		`null`: "missing", `{}`: "missing", `{"confidence": null}`: "NaN", `{"confidence": "1"}`: "not a number", `{"confidence": 1.01}`: "outside",
		`{"confidence": 1, "missing": "zip"}`: "list of paths", `{"confidence": 1, "wrong": ["zip"]}`: "{path, reason}",
	} {
		if _, err := Parse([]byte(answer)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", answer, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(whole))
	f.Fuzz(func(t *testing.T, answer []byte) {
		if got, err := Parse(answer); err == nil && !(got.Confidence >= 0 && got.Confidence <= 1) {
			t.Errorf("confidence %v", got.Confidence)
		}
	})
}
