package critic

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host/internal/jsonx"
)

const form = "a critic answers with {missing: [path], wrong: [{path, reason}], corrected, confidence}"

// Parse reads a critic's answer. It guesses at nothing: JavaScript writes NaN as
// null, and neither may pass for a confidence.
func Parse(output []byte) (Finding, error) {
	var answer map[string]json.RawMessage
	if _, err := jsonx.Decode(output); err != nil || json.Unmarshal(output, &answer) != nil {
		return Finding{}, fmt.Errorf("the answer was %.80q: %s", output, form)
	}
	var f Finding
	var confidence *float64
	switch {
	case json.Unmarshal(answer["confidence"], &confidence) != nil || confidence == nil:
		return Finding{}, errors.New("the confidence is missing, NaN or not a number: " + form)
	case *confidence < 0 || *confidence > 1:
		return Finding{}, fmt.Errorf("the confidence %v is outside 0..1", *confidence)
	case !optional(answer["missing"], &f.Missing):
		return Finding{}, errors.New("missing must be a list of paths")
	case !optional(answer["wrong"], &f.Wrong):
		return Finding{}, errors.New("wrong must be a list of {path, reason}")
	}
	f.Confidence = max(*confidence, 0) // not -0
	if corrected := answer["corrected"]; string(corrected) != "null" {
		f.Corrected = corrected
	}
	return f, nil
}

func optional(value json.RawMessage, into any) bool {
	return value == nil || json.Unmarshal(value, into) == nil
}
