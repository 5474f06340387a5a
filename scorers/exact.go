package scorers

import (
	"reflect"

	"github.com/airlock/airlock/sdk"
)

// Exact scores 1 if the output is the same JSON value as the label, else 0.
func Exact(c Case) (sdk.Score, error) {
	output, expected, err := labelled(c)
	if err != nil {
		return sdk.Score{}, err
	}
	if !reflect.DeepEqual(output, expected) {
		return sdk.Score{Pass: new(false), Reason: mismatch(output, expected)}, nil
	}
	return sdk.Score{Score: 1, Pass: new(true)}, nil
}
