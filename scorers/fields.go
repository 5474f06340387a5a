package scorers

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// FieldsConfig is the config of [Fields].
type FieldsConfig struct {
	Leniency
	Fields map[string]FieldRule `json:"fields"` // by path, such as items[].qty
	Threshold
}

// Fields scores the weighted F1 of the output's leaves against the label's. Its
// metrics are precision, recall and f1, and for each field the counts tp:PATH,
// fp:PATH and fn:PATH that are not zero.
func Fields(c Case[FieldsConfig]) (sdk.Score, error) {
	if !c.HasExpected {
		return sdk.Score{}, errors.New(`the case has no "expected": add one, or use a scorer that needs none`)
	}
	rules, err := c.Config.rules()
	if err != nil {
		return sdk.Score{}, err
	}
	if tooManyValues(c.Output, c.Expected) {
		return failTooManyValues()
	}
	t := tally{metrics: map[string]float64{}}
	t.compare(place{rule: rules}, value.Decode(c.Output), value.Decode(c.Expected))
	f1 := ratio(2*t.tp, 2*t.tp+t.fp+t.fn)
	t.metrics["precision"] = ratio(t.tp, t.tp+t.fp)
	t.metrics["recall"] = ratio(t.tp, t.tp+t.fn)
	t.metrics["f1"] = f1
	return c.Config.apply(sdk.Score{Score: f1, Reason: summarise(t.problems, t.differing), Metrics: t.metrics})
}

// maxJunk is how many unexpected fields of one case get a metric of their
// own. The rest are counted together, so that the metrics stay small.
const maxJunk = 100

// A tally weighs true positives, false positives and false negatives.
type tally struct {
	tp, fp, fn float64
	metrics    map[string]float64
	junk       int      // fields that have a metric only for being unexpected
	differing  int      // leaves that are wrong, missing or unexpected
	problems   []string // the first of those
}

func (t *tally) compare(p place, output, expected any) {
	outLeaf, expLeaf := value.IsLeaf(output), value.IsLeaf(expected)
	switch {
	case outLeaf && expLeaf:
		t.compareLeaves(p, output, expected)
	case outLeaf || expLeaf || reflect.TypeOf(output) != reflect.TypeOf(expected):
		eachLeaf(p, expected, t.missing)
		eachLeaf(p, output, t.unexpected)
	default:
		t.compareChildren(p, output, expected)
	}
}

// compareChildren takes two objects or two lists.
func (t *tally) compareChildren(p place, output, expected any) {
	for s, want := range value.Children(expected) {
		if got, ok := s.In(output); ok {
			t.compare(p.then(s), got, want)
		} else {
			eachLeaf(p.then(s), want, t.missing)
		}
	}
	for s, got := range value.Children(output) {
		if _, ok := s.In(expected); !ok {
			eachLeaf(p.then(s), got, t.unexpected)
		}
	}
}

func (t *tally) compareLeaves(p place, output, expected any) {
	if p.matches(output, expected) {
		t.count(&t.tp, p.weight, "tp:"+p.field())
		return
	}
	t.count(&t.fp, p.cost(output), "fp:"+p.field())
	t.count(&t.fn, p.weight, "fn:"+p.field())
	t.note(p, func() string { return mismatch(value.Encode(output), value.Encode(expected)) })
}

func (t *tally) missing(p place, _ any) {
	t.count(&t.fn, p.weight, "fn:"+p.field())
	t.note(p, func() string { return "missing" })
}

func (t *tally) unexpected(p place, leaf any) {
	metric := "fp:" + p.field()
	if t.metrics[metric] == 0 {
		if t.junk++; t.junk > maxJunk {
			metric = "fp:" + otherFields
		}
	}
	t.count(&t.fp, p.cost(leaf), metric)
	t.note(p, func() string { return "unexpected" })
}

func (t *tally) count(total *float64, weight float64, metric string) {
	*total += weight
	t.metrics[metric]++
}

// note words a problem only if it counts, and the reason has room for it.
func (t *tally) note(p place, what func() string) {
	if p.weight == 0 {
		return
	}
	if t.differing++; t.differing <= maxListed {
		t.problems = append(t.problems, cmp.Or(p.exact, wholeValue)+": "+what())
	}
}

// Paths that no key can spell.
const (
	wholeValue  = "$"
	otherFields = "*"
)

// maxPath is the bytes past which a path has no name of its own.
const maxPath = 500

// A place is a path in a value, with the rule that holds there.
type place struct {
	exact     string // items[2].qty
	collapsed string // items[].qty
	*rule
}

// field is the name that all items of a list share.
func (p place) field() string { return cmp.Or(p.collapsed, wholeValue) }

func (p place) then(s value.Step) place {
	if p.exact == otherFields || len(p.exact)+len(s.Key) > maxPath {
		return place{otherFields, otherFields, p.child(s)}
	}
	return place{s.After(p.exact), s.Field().After(p.collapsed), p.child(s)}
}

// eachLeaf visits the leaves of v, which is at p. A whole value that is an
// empty object or list claims nothing, and has none.
func eachLeaf(p place, v any, visit func(p place, leaf any)) {
	switch v.(type) {
	case map[string]any, []any:
		for s, child := range value.Children(v) {
			eachLeaf(p.then(s), child, visit)
		}
		if !value.IsLeaf(v) || p.exact == "" {
			return
		}
	}
	visit(p, v)
}
