package verify

import (
	"fmt"

	"github.com/airlock/airlock/host"
)

// A sample is one call to make. For a tool it is the input. For a scorer or critic
// it is a case, or with no output, the bare input.
type sample struct {
	name                    string // as a reason puts it, after "on"
	input, output, expected []byte
	recorded                []host.Recording
}

func (s sample) withOutput(name string, output []byte) sample {
	s.name, s.output = name, output
	return s
}

func rightAnswer(name, label string) sample {
	return sample{name: name, input: []byte(letter), output: []byte(label), expected: []byte(label)}
}

const letter = `{"text": "Thanks for your patience. Mara Lind has asked us to send the 3 parcels of tea, rice and salt to her shop in Bergen before Friday, and to call first."}`

// madeUpCases have a label of each shape, since a scorer may take only one.
var madeUpCases = []sample{
	rightAnswer("a made-up object", `{"name": "Mara Lind", "city": "Bergen", "parcels": 3}`),
	rightAnswer("a made-up text", `"Mara Lind in Bergen"`),
	rightAnswer("a made-up list", `["tea", "rice", "salt"]`),
	rightAnswer("a made-up number", `3`),
}

func (v *verifier) madeUp() bool { return v.Input == nil && len(v.Cases) == 0 }

func (v *verifier) chooseSamples() (samples []sample, err error) {
	if v.madeUp() {
		return v.madeUpSamples(), nil
	}
	if v.Input != nil {
		samples = append(samples, v.givenSample())
	}
	for _, c := range v.Cases {
		samples = append(samples, sample{fmt.Sprintf("case %.60q", c.ID), c.Input, c.Output, c.Expected, c.Recorded})
	}
	for i, s := range samples {
		switch {
		case v.Kind == Tool:
			samples[i].output = nil
		case s.output == nil && s.expected == nil:
			return nil, fmt.Errorf(`%s has neither "output" nor "expected", so a %s has nothing to judge: add one`, s.name, v.Kind)
		case s.output == nil:
			samples[i].output = s.expected
		}
	}
	return samples, nil
}

// givenSample also takes the config from a case that has one, unless that is set.
func (v *verifier) givenSample() sample {
	s := sample{name: "the given input", input: v.Input}
	if v.Kind == Tool {
		return s
	}
	c := members(v.Input)
	if s.input, s.output, s.expected = c["input"], c["output"], c["expected"]; s.input == nil {
		s.input = []byte("{}")
	}
	if len(v.Config) == 0 {
		v.Config = c["config"]
	}
	return s
}

func (v *verifier) madeUpSamples() []sample {
	const name = "a sample made from the schema"
	switch {
	case v.Kind == Tool && v.Contract.InputSchema != nil:
		return []sample{{name: name, input: example(v.Contract.InputSchema)}}
	case v.Kind == Tool:
		return []sample{{name: `a made-up {"text": ...}`, input: []byte(letter)}}
	case v.Contract.OutputSchema != nil:
		return []sample{rightAnswer(name, string(example(v.Contract.OutputSchema)))}
	}
	return madeUpCases
}

// spread picks at most n of a list, evenly.
func spread[T any](list []T, n int) []T {
	picked := make([]T, min(n, len(list)))
	for i := range picked {
		picked[i] = list[i*len(list)/len(picked)]
	}
	return picked
}
