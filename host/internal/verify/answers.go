package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/term"
)

// maxVaried bounds the samples that a check repeats or varies.
const maxVaried = 20

const giveSamples = "Give samples that it takes, with --input or --cases, and any --config or grant that it needs."

// unanswered is the verdict of a check that has no sample to start from.
var unanswered = Skip.because("it answered no sample")

// abi has little left to say: Run reports on no other plugin than one that loaded.
func (v *verifier) abi(context.Context) Check {
	return Pass.because("it is a valid module, imports only what the host has, and offers %s", v.Export)
}

// shape calls the plugin on every sample, and keeps the answers for the other checks.
func (v *verifier) shape(ctx context.Context) Check {
	samples := v.samples
	if v.Kind == Scorer && len(samples) > 1 && v.madeUp() {
		samples = v.understood(ctx, samples)
	}
	var errs []reply
	for _, s := range samples {
		switch r := v.call(ctx, s); r.ending {
		case crashed:
			return Fail.because("it crashes %v", r).so("Make it return a result or an error. If it only needs more room, raise --timeout or --memory.")
		case malformed:
			return Fail.because("it answers wrongly %v", r).so(v.shapeAdvice())
		case erred, refused:
			errs = append(errs, r)
		default:
			v.answered = append(v.answered, r)
		}
	}
	text := slices.IndexFunc(v.answered, func(r reply) bool { return v.Kind == Tool && !json.Valid(r.Output) })
	switch {
	case len(v.answered) == 0 && v.madeUp():
		return Skip.because("it answered no sample, and fails %v", errs[0]).so(giveSamples)
	case len(v.answered) == 0:
		return Fail.because("it answered no sample, and fails %v", errs[0]).so(giveSamples)
	case len(errs) > 0 && !v.madeUp():
		return Warn.because("it fails on %d of %d samples, as %v", len(errs), len(samples), errs[0]).so(v.errorAdvice())
	case text >= 0:
		return Warn.because("on %s, the result is not JSON: %q", v.answered[text].name, brief(string(v.answered[text].Output))).
			so("It is served as text. Return a JSON object to give clients structured content.")
	}
	return Pass.because("it gave a valid answer to %s", term.Count(len(v.answered), "sample"))
}

// understood keeps the made-up samples on which a scorer tells right from wrong,
// if there are any. On a label of a shape that it was not written for, what it does
// says nothing about it.
func (v *verifier) understood(ctx context.Context, samples []sample) []sample {
	outside := v.outside
	kept := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool {
		right := v.call(ctx, s)
		if right.ending != answered {
			return right.ending != crashed
		}
		wrong := v.call(ctx, s.withOutput(s.name, scramble(s.output)))
		return wrong.ending == answered && wrong.score >= right.score
	})
	if len(kept) == 0 {
		return samples
	}
	v.outside, v.inBounds = outside, 0
	return kept
}

func (v *verifier) shapeAdvice() string {
	switch v.Kind {
	case Scorer:
		return "Return a boolean, a number in 0..1, or {score, pass, reason, metrics}."
	case Critic:
		return "Return {missing: [path], wrong: [{path, reason}], corrected, confidence}."
	}
	return "Return JSON in UTF-8, which fits the output schema if there is one."
}

func (v *verifier) errorAdvice() string {
	switch v.Kind {
	case Scorer:
		return "A scorer's error makes a whole run inconclusive: give a bad output a low score instead."
	case Critic:
		return "A critic's error hides what is wrong: report a bad output in the critique instead."
	}
	return "Each such case scores 0 in an evaluation."
}

// otherSeeds each give another date in one year, and other random numbers. Zero
// gives the real ones, and runs an initialiser that draws on them again.
var otherSeeds = []uint64{2, 3, 4, 5, 6, 7, 8, 9, 0, 0}

func (v *verifier) repeatable(ctx context.Context) Check {
	if len(v.answered) == 0 {
		return unanswered
	}
	for _, first := range spread(v.answered, maxVaried) {
		if again := v.call(ctx, first.sample); !again.same(first) {
			return Fail.because("on %s, with the same clock and random numbers, %s", first.name, differ(first, again)).
				so("It depends on something outside that changes. Record the replies in its cases, so that evaluations repeat.")
		}
		for _, seed := range otherSeeds {
			if again := v.callSeeded(ctx, first.sample, seed); !again.same(first) {
				return v.seedMatters(first, again)
			}
		}
	}
	return Pass.because("its answers are the same under %d clocks and sets of random numbers", 1+len(otherSeeds))
}

func (v *verifier) seedMatters(first, again reply) Check {
	const order = " In Go, the order of a map is random too."
	c := Fail.because("it depends on the clock or random numbers: on %s, %s", first.name, differ(first, again))
	if v.Kind != Tool {
		return c.so("A verdict should follow from the case alone." + order)
	}
	c.Status = Warn
	return c.so("If that is not its purpose, remove it: shadow will count it as disagreement." + order)
}

// same does not overlook the order of keys, which clients see.
func (r reply) same(other reply) bool {
	return r.ending == other.ending && bytes.Equal(r.Output, other.Output)
}

// differ shows two answers from shortly before where they part.
func differ(a, b reply) string {
	first, second := a.said(), b.said()
	common := 0
	for common < min(len(first), len(second)) && first[common] == second[common] {
		common++
	}
	show := func(text string) string {
		if from := common - 30; from > 0 {
			text = "…" + strings.ToValidUTF8(text[from:], "")
		}
		return term.Cut(text, 80)
	}
	return "it gave " + show(first) + " and then " + show(second)
}

func (r reply) said() string {
	if len(r.Output) == 0 && r.fault != "" {
		return r.fault
	}
	return string(r.Output)
}

// inRange looks at every answer so far, and at those to some wrong outputs.
func (v *verifier) inRange(ctx context.Context) Check {
	for _, r := range spread(v.answered, maxVaried) {
		doubled := varyEach(varyEach(r.output, func(text string) string { return text + " " + text }), func(list []any) []any { return slices.Repeat(list, 2) })
		for _, s := range []sample{
			r.withOutput("a wrong output", scramble(r.output)),
			r.withOutput("an output that says everything twice", doubled),
			r.withOutput("an output with large negative numbers", varyEach(r.output, func(json.Number) json.Number { return "-1000000" })),
		} {
			if wrong := v.call(ctx, s); wrong.ending == crashed || wrong.ending == malformed {
				return Fail.because("it gives no number %v", wrong).so(v.shapeAdvice())
			}
		}
	}
	what := map[Kind]string{Scorer: "score", Critic: "confidence"}[v.Kind]
	switch {
	case v.outside != nil:
		return Fail.because("%v", *v.outside).so("Keep the " + what + " within 0..1, and mind a division of 0 by 0.")
	case len(v.answered) == 0:
		return unanswered
	}
	return Pass.because("the %s was within 0..1 in all of %s", what, term.Count(v.inBounds, "answer"))
}
