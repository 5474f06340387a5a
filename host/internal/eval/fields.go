package eval

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/tool"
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

// add sums the metrics of the given kinds, and reports whether there were any.
func (t fieldTable) add(metrics map[string]float64, kinds ...string) (found bool) {
	for name, n := range metrics {
		if kind, path, ok := fieldMetric(name); ok && slices.Contains(kinds, kind) {
			field := t[path]
			field.add(kind, n)
			t[path], found = field, true
		}
	}
	return found
}

// fields sums the field counts of a finished run. A stopped run has none, since
// they would cover only the cases that happened to come first.
func (r *runner) fields(ctx context.Context, stopped bool) (fieldTable, error) {
	if stopped {
		return nil, nil
	}
	table := fieldTable{}
	for i, s := range r.scorers {
		counts := false
		for _, result := range r.results {
			if result.Error == nil && table.add(result.Scores[i].Metrics, "tp", "fp", "fn") {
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

// addMissed keeps a tool from raising its recall by failing. For each failed
// case it asks the scorer what an empty output misses, and takes nothing else
// from the answer.
func (r *runner) addMissed(ctx context.Context, table fieldTable, s Scorer) error {
	missed := make([]Score, len(r.cases))
	err := inParallel(ctx, len(r.cases), func(ctx context.Context, from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			if r.results[i].Error != nil {
				missed[i], err = s.score(ctx, r.cases[i], tool.Outcome{Value: json.RawMessage("{}")}, callOptions(r.cases[i]))
			}
		}
		return err
	})
	for _, score := range missed {
		table.add(score.Metrics, "fn")
	}
	return err
}
