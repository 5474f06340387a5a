package eval

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

var goodAnswers = map[string]Score{
	`true`:  {Score: 1, Pass: new(true)},
	`false`: {Pass: new(false)},
	`25e-2`: {Score: 0.25},
	`-0`:    {},
	`{"score":1,"pass":null,"reason":null,"metrics":{},"extra":[]}`: {Score: 1},
	`{"score":0.5,"pass":false,"reason":"close","metrics":{"tp:a":2,"delta":-1}}`: {
		Score: 0.5, Pass: new(false), Reason: "close", Metrics: map[string]float64{"tp:a": 2, "delta": -1},
	},
}

var badAnswers = map[string]string{
	``:                                     "a boolean, a number",
	`null`:                                 "a boolean, a number",
	`NaN`:                                  `"NaN"`,
	`"1"`:                                  "a boolean, a number",
	`[1]`:                                  "a boolean, a number",
	`1 1`:                                  "a boolean, a number",
	`{"score":0,"score":1}`:                "a boolean, a number",
	`1.0001`:                               "outside 0..1",
	`-0.1`:                                 "outside 0..1",
	`1e999`:                                "outside 0..1",
	`{"pass":true}`:                        "score is missing",
	`{"score":null}`:                       "NaN",
	`{"score":true}`:                       "not a number",
	`{"score":1,"pass":1}`:                 "pass must",
	`{"score":1,"reason":1}`:               "reason must",
	`{"score":1,"metrics":[]}`:             "metrics must",
	`{"score":1,"metrics":{"a":null}}`:     "not a finite number",
	`{"score":1,"metrics":{"fn:a":-1}}`:    "not a count",
	`{"score":1,"metrics":{"tp:a":1e308}}`: "not a count",
}

func TestParseAnswer(t *testing.T) {
	for answer, want := range goodAnswers {
		if got, err := ParseAnswer([]byte(answer)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", answer, got, err)
		}
	}
	for answer, want := range badAnswers {
		if got, err := ParseAnswer([]byte(answer)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v, %v; want %q", answer, got, err, want)
		}
	}
}

func FuzzParseAnswer(f *testing.F) {
	for answer := range goodAnswers {
		f.Add([]byte(answer))
	}
	for answer := range badAnswers {
		f.Add([]byte(answer))
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		score, err := ParseAnswer(answer)
		if err != nil {
			if score.Score != 0 {
				t.Fatalf("a refused answer scored %v", score.Score)
			}
			return
		}
		stored, err := json.Marshal(score) // refuses NaN and infinity
		if err != nil || score.Score < 0 || score.Score > 1 {
			t.Fatalf("accepted %+v: %v", score, err)
		}
		if again, err := ParseAnswer(stored); err != nil || !reflect.DeepEqual(again, score) {
			t.Fatalf("%s reads back as %+v, %v", stored, again, err)
		}
	})
}

func TestSpread(t *testing.T) {
	results := []Result{{Latency: 1000, Error: &host.Error{Code: CodeNotRun}}}
	for i := range 100 {
		results = append(results, Result{Latency: float64(100 - i)})
	}
	if got, want := summarize(nil, results).Latency, (Spread{Mean: 50.5, P50: 50, P95: 95, Max: 100}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
