package scorers

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// A Tolerance is how far a number may be from its reference. Either bound will do.
type Tolerance struct {
	Absolute *float64 `json:"tolerance"`
	Relative *float64 `json:"relative_tolerance"` // as a share of the reference
}

func (t Tolerance) check() error {
	if t.Absolute != nil && *t.Absolute < 0 || t.Relative != nil && *t.Relative < 0 {
		return errors.New("a tolerance is negative: use 0 or more")
	}
	return nil
}

func (t Tolerance) allows(got, want float64) bool {
	var limit float64
	if t.Absolute != nil {
		limit = *t.Absolute
	}
	if t.Relative != nil {
		limit = max(limit, *t.Relative*math.Abs(want))
	}
	// In binary, 1.1 is a little more than 0.1 from 1.
	rounding := min(limit, max(math.Abs(got), math.Abs(want))*0x1p-51)
	return math.Abs(got-want) <= limit+rounding
}

// NumberConfig is the config of [Number].
type NumberConfig struct {
	Value json.RawMessage `json:"value"`
	Tolerance
}

// Number scores how close the output is to the reference, or with a tolerance,
// whether it is close enough.
func Number(c Case[NumberConfig]) (sdk.Score, error) {
	raw, err := reference("value", c.Config.Value, c.Expected)
	if err = errors.Join(err, c.Config.check()); err != nil {
		return sdk.Score{}, err
	}
	want, ok := value.Number(value.Text(raw))
	if !ok {
		return sdk.Score{}, fmt.Errorf("the reference %s is not a finite number", value.Clip(string(raw)))
	}
	got, ok := value.Number(value.Text(c.Output))
	if !ok {
		return fail("not a finite number: " + value.Clip(string(c.Output)))
	}
	if c.Config.allows(got, want) {
		return pass()
	}
	reason := mismatch(value.Canonical(c.Output), value.Canonical(raw))
	if c.Config.Tolerance != (Tolerance{}) {
		return fail(reason)
	}
	return sdk.Score{Score: max(0, 1-math.Abs(got-want)/max(math.Abs(got), math.Abs(want))), Reason: reason}, nil
}
