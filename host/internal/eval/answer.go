package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
)

const answerForms = "a scorer answers with a boolean, a number in 0..1, or {score, pass, reason, metrics}"

// A reader remembers so many answers, of up to so many bytes.
const (
	maxKnown       = 4096
	maxKnownLength = 1024
)

// reader is ParseAnswer with a memory. Scorers say the same things over and over,
// and so a large run holds each reason and table of metrics once, not once a case.
type reader struct {
	mu    sync.Mutex
	known map[string]Score
}

// read puts a fault of the answer in the Score.
func (r *reader) read(answer string) Score {
	r.mu.Lock()
	score, ok := r.known[answer]
	r.mu.Unlock()
	if ok {
		return score
	}
	score, err := ParseAnswer([]byte(answer))
	if err != nil {
		return Score{Error: &host.Error{Code: CodeInvalidScore, Message: err.Error()}}
	}
	if len(answer) <= maxKnownLength {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.known == nil || len(r.known) == maxKnown { // the common ones soon come back
			r.known = map[string]Score{}
		}
		r.known[answer] = score
	}
	return score
}

// ParseAnswer reads a scorer's output. It guesses at nothing: JavaScript writes
// NaN as null, and neither may pass for a score.
func ParseAnswer(output []byte) (Score, error) {
	answer, _ := jsonx.Decode(output) // what is not JSON ends in the default case
	switch v := answer.(type) {
	case bool:
		if v {
			return Score{Score: 1, Pass: &v}, nil
		}
		return Score{Pass: &v}, nil
	case json.Number:
		score, err := parseScore(v)
		return Score{Score: score}, err
	case map[string]any:
		return parseObject(v)
	default:
		return Score{}, fmt.Errorf("the answer was %.80q: %s", output, answerForms)
	}
}

func parseScore(value any) (float64, error) {
	number, ok := value.(json.Number)
	if !ok {
		return 0, errors.New("the score is missing, NaN or not a number: " + answerForms)
	}
	score, err := number.Float64()
	if err != nil || score < 0 || score > 1 {
		return 0, fmt.Errorf("the score %.40s is outside 0..1", number)
	}
	return max(score, 0), nil // not -0
}

func parseObject(answer map[string]any) (Score, error) {
	var s Score
	var err error
	if s.Score, err = parseScore(answer["score"]); err != nil {
		return Score{}, err
	}
	if pass, ok := answer["pass"].(bool); ok {
		s.Pass = &pass
	} else if answer["pass"] != nil {
		return Score{}, errors.New("pass must be true or false")
	}
	if reason, ok := answer["reason"].(string); ok {
		s.Reason = reason
	} else if answer["reason"] != nil {
		return Score{}, errors.New("reason must be a string")
	}
	if s.Metrics, err = parseMetrics(answer["metrics"]); err != nil {
		return Score{}, err
	}
	return s, nil
}

// maxCount keeps the sum of any corpus's field counts finite.
const maxCount = 1 << 53

func parseMetrics(value any) (map[string]float64, error) {
	object, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, errors.New("metrics must be an object of numbers")
	}
	if len(object) == 0 {
		return nil, nil
	}
	metrics := make(map[string]float64, len(object))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		number, _ := object[name].(json.Number)
		n, err := number.Float64()
		if err != nil {
			return nil, fmt.Errorf("metric %.80q is not a finite number", name)
		}
		if _, _, counts := fieldMetric(name); counts && (n < 0 || n > maxCount) {
			return nil, fmt.Errorf("metric %.80q is %v, which is not a count", name, n)
		}
		metrics[name] = n
	}
	return metrics, nil
}
