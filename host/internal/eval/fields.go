package eval

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// Field is how well one output field was produced, summed from the scorers'
// metrics tp:PATH, fp:PATH and fn:PATH. A ratio of nothing is 0.
type Field struct {
	TP        float64 `json:"tp"`
	FP        float64 `json:"fp"`
	FN        float64 `json:"fn"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	// Hidden means that only hidden cases have the field. Its name may then be a
	// piece of one, since a tool chooses its output's keys.
	Hidden bool `json:"-"`
}

func (f *Field) add(kind string, n float64) {
	switch kind {
	case "tp":
		f.TP += n
	case "fp":
		f.FP += n
	case "fn":
		f.FN += n
	}
	f.Precision = ratio(f.TP, f.TP+f.FP)
	f.Recall = ratio(f.TP, f.TP+f.FN)
	f.F1 = ratio(2*f.TP, 2*f.TP+f.FP+f.FN)
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func fieldMetric(name string) (kind, path string, ok bool) {
	kind, path, ok = strings.Cut(name, ":")
	return kind, path, ok && (kind == "tp" || kind == "fp" || kind == "fn")
}

type fieldTable map[string]Field

// add sums a scorer's metrics of the given kinds, and reports whether there were any.
func (t fieldTable) add(s *Scorer, split corpus.Split, metrics map[string]float64, kinds ...string) (found bool) {
	for name, n := range metrics {
		if kind, path, ok := fieldMetric(name); ok && slices.Contains(kinds, kind) {
			path = within(s.Path, path)
			field, known := t[path]
			field.Hidden = split == corpus.Hidden && (field.Hidden || !known)
			field.add(kind, n)
			t[path], found = field, true
		}
	}
	return found
}

// within names a field of the part at outer as a field of the whole output.
func within(outer jsonx.Path, field string) string {
	switch {
	case len(outer) == 0:
		return field
	case field == "$":
		return outer.String()
	case strings.HasPrefix(field, "["):
		return outer.String() + field
	}
	return outer.String() + "." + field
}

// fields sums the field counts of a finished run. One that was cut short has
// none, since they would cover only the cases that happened to come first.
func (r *runner) fields(ctx context.Context) (fieldTable, error) {
	if r.done < len(r.cases) {
		return nil, nil
	}
	table := fieldTable{}
	for i := range r.scorers {
		s, counts := &r.scorers[i], false
		if s.Negate || s.Step != "" { // its counts are not about what the output should be
			continue
		}
		for c := range r.results {
			if result := &r.results[c]; result.Error == nil && table.add(s, result.Split, result.Scores[i].Metrics, "tp", "fp", "fn") {
				counts = true
			}
		}
		if counts {
			if err := r.addMissed(ctx, table, s); err != nil {
				return nil, err
			}
		}
	}
	return table, nil
}

// addMissed keeps a tool from raising its recall by failing. For each case that
// left the scorer nothing to judge, it asks what an empty output misses, and takes
// nothing else from the answer.
func (r *runner) addMissed(ctx context.Context, table fieldTable, s *Scorer) error {
	return r.each(ctx, func(ctx context.Context, from, to int) error {
		for i := from; i < to; i++ {
			if _, there := s.Path.Get(r.results[i].Output); there && r.results[i].Error == nil {
				continue
			}
			j := r.job(i)
			missed, err := s.ask(ctx, &j, json.RawMessage("{}"), s.label(j.Expected))
			if err != nil {
				return err
			}
			r.mu.Lock()
			table.add(s, j.Split, missed.Metrics, "fn")
			r.mu.Unlock()
		}
		return nil
	})
}
