package scorers

import (
	"reflect"

	"github.com/airlock/airlock/sdk"
)

// Fields scores the F1 of the output's leaves against the label's. Its metrics
// are precision, recall and f1, and for each field the counts tp:PATH, fp:PATH
// and fn:PATH that are not zero.
func Fields(c Case) (sdk.Score, error) {
	output, expected, err := labelled(c)
	if err != nil {
		return sdk.Score{}, err
	}
	t := tally{metrics: map[string]float64{}}
	t.compare(path{}, output, expected)
	f1 := ratio(2*t.tp, 2*t.tp+t.fp+t.fn)
	t.metrics["precision"] = ratio(t.tp, t.tp+t.fp)
	t.metrics["recall"] = ratio(t.tp, t.tp+t.fn)
	t.metrics["f1"] = f1
	return sdk.Score{Score: f1, Reason: summarise(t.problems, t.differing), Metrics: t.metrics}, nil
}

func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// maxJunk is how many unexpected fields of one case get a metric of their
// own. The rest are counted together, so that the metrics stay small.
const maxJunk = 100

// A tally counts true positives, false positives and false negatives.
type tally struct {
	tp, fp, fn int
	metrics    map[string]float64
	junk       int      // fields that have a metric only for being unexpected
	differing  int      // leaves that are wrong, missing or unexpected
	problems   []string // the first of those
}

func (t *tally) compare(p path, output, expected any) {
	outLeaf, expLeaf := isLeaf(output), isLeaf(expected)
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
func (t *tally) compareChildren(p path, output, expected any) {
	for s, want := range children(expected) {
		if got, ok := s.in(output); ok {
			t.compare(p.then(s), got, want)
		} else {
			eachLeaf(p.then(s), want, t.missing)
		}
	}
	for s, got := range children(output) {
		if _, ok := s.in(expected); !ok {
			eachLeaf(p.then(s), got, t.unexpected)
		}
	}
}

func (t *tally) compareLeaves(p path, output, expected any) {
	if reflect.DeepEqual(output, expected) {
		t.count(&t.tp, "tp:", p.field())
		return
	}
	t.count(&t.fp, "fp:", p.field())
	t.count(&t.fn, "fn:", p.field())
	t.note(p, func() string { return mismatch(output, expected) })
}

func (t *tally) missing(p path) {
	t.count(&t.fn, "fn:", p.field())
	t.note(p, func() string { return "missing" })
}

func (t *tally) unexpected(p path) {
	field := p.field()
	if t.metrics["fp:"+field] == 0 {
		if t.junk++; t.junk > maxJunk {
			field = otherFields
		}
	}
	t.count(&t.fp, "fp:", field)
	t.note(p, func() string { return "unexpected" })
}

func (t *tally) count(total *int, kind, field string) {
	*total++
	t.metrics[kind+field]++
}

// note words a problem only if the reason has room for it.
func (t *tally) note(p path, what func() string) {
	if t.differing++; t.differing <= maxListed {
		t.problems = append(t.problems, p.String()+": "+what())
	}
}
