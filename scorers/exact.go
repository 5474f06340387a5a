package scorers

import (
	"bytes"
	"encoding/json"

	"github.com/airlock/airlock/sdk"
)

// ExactConfig is the config of [Exact].
type ExactConfig struct {
	Value json.RawMessage `json:"value"`
	Folding
}

// Exact scores 1 if the output is the same JSON value as the reference, else 0.
func Exact(c Case[ExactConfig]) (sdk.Score, error) {
	want, err := reference("value", c.Config.Value, c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	if bytes.Equal(c.Output, want) {
		return pass()
	}
	if a, b := c.Config.canonical(c.Output), c.Config.canonical(want); !bytes.Equal(a, b) {
		return fail(mismatch(a, b))
	}
	return pass()
}
