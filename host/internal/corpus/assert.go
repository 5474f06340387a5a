package corpus

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/textfile"
)

// MaxWeight bounds the weight of an assertion, so that their sum is finite.
const MaxWeight = 1e6

func setAsserts(r *record, value json.RawMessage) (err error) {
	const example = `[{"use": "contains", "expected": "Paris"}] (airlock corpus import converts those of promptfoo)`
	if r.Asserts, err = readEntries(value, example, []string{"use"}, readAssert); r.Asserts != nil {
		r.asserts = value
	}
	return err
}

func readAssert(e entry) (a Assert, err error) {
	a = Assert{Config: e["config"], Expected: e["expected"], Weight: 1}
	if err := cmp.Or(e.only("use", "config", "expected", "negate", "weight"), e.text("use", &a.Use)); err != nil {
		return a, err
	}
	info, ok := builtin.Scorer(a.Use)
	if !ok {
		var names []string
		for _, each := range builtin.Scorers() {
			names = append(names, each.Name)
		}
		return a, fmt.Errorf(`"use" must name a built-in scorer, not %.60q %s`, a.Use, textfile.Hint(a.Use, names))
	}
	if a.Negate, err = readTruth(e["negate"]); err != nil {
		return a, fmt.Errorf(`"negate" %w`, err)
	}
	if e["weight"] != nil && (json.Unmarshal(e["weight"], &a.Weight) != nil || a.Weight <= 0 || a.Weight > MaxWeight) {
		return a, fmt.Errorf(`"weight" must be a number above 0 and at most %.0f, not %.60q`, MaxWeight, unquoted(e["weight"]))
	}
	if string(a.Config) == "null" {
		a.Config = nil
	}
	return a, checkConfig(info, a.Config)
}

func checkConfig(info builtin.Info, raw json.RawMessage) error {
	var config entry
	if raw != nil && json.Unmarshal(raw, &config) != nil {
		return errors.New(`"config" must be an object`)
	}
	if err := config.only(info.Keys...); err != nil {
		return fmt.Errorf("the config of %s: %w", info.Name, err)
	}
	for _, key := range info.Required {
		if config[key] == nil {
			return fmt.Errorf("the config of %s needs %q", info.Name, key)
		}
	}
	return nil
}

// checkLabels refuses an assertion that has nothing to compare with.
func (r *record) checkLabels() error {
	for i, a := range r.Asserts {
		if info, _ := builtin.Scorer(a.Use); a.Expected == nil && r.Expected == nil && info.NeedsLabel(a.Config) {
			return fmt.Errorf(`"assert" item %d: %s needs "expected", there or on the case`, i+1, a.Use)
		}
	}
	return nil
}
