package scorers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/scorers/value"
)

func TestFields(t *testing.T) {
	for _, c := range []struct {
		name, output, expected string
		f1                     float64
		counts, reason         string
	}{
		{"equal", `{"a":1.0,"b":{"c":null}}`, `{"a":1,"b":{"c":null}}`, 1, "tp:a=1 tp:b.c=1", ""},
		{"wrong value", `{"a":1,"b":3}`, `{"a":1,"b":2}`, 0.5, "fn:b=1 fp:b=1 tp:a=1", "b: got 3, expected 2"},
		{"empty junk", `{"a":1,"w":null,"x":"","y":[],"z":{}}`, `{"a":1}`, 1.0 / 3, "fp:w=1 fp:x=1 fp:y=1 fp:z=1 tp:a=1",
			"w: unexpected; x: unexpected; y: unexpected; z: unexpected"},
		{"empty output", `{}`, `{"a":1}`, 0, "fn:a=1", "a: missing"},
		{"null output", `null`, `{"a":1}`, 0, "fn:a=1 fp:$=1", "a: missing; $: unexpected"},
		{"both empty", `{}`, `{}`, 1, "tp:$=1", ""},
		{"scalars", `"a"`, `"b"`, 0, "fn:$=1 fp:$=1", `$: got "a", expected "b"`},
		{"dotted key", `{"a.b":1}`, `{"a":{"b":1}}`, 0, `fn:a.b=1 fp:["a.b"]=1`, `a.b: missing; ["a.b"]: unexpected`},
		{"list and object", `{"a":{"0":1}}`, `{"a":[1]}`, 0, "fn:a[]=1 fp:a.0=1", "a[0]: missing; a.0: unexpected"},
		{"list items", `{"items":[{"qty":1},{"qty":2}]}`, `{"items":[{"qty":1},{"qty":2},{"qty":3}]}`, 0.8,
			"fn:items[].qty=1 tp:items[].qty=2", "items[2].qty: missing"},
	} {
		s := score(t, Fields, c.output, c.expected)
		var counts []string
		for name, n := range s.Metrics {
			if strings.Contains(name, ":") {
				counts = append(counts, fmt.Sprint(name, "=", n))
			}
		}
		slices.Sort(counts)
		if got := strings.Join(counts, " "); s.Score != c.f1 || got != c.counts || s.Reason != c.reason {
			t.Errorf("%s: got %v, %s, %q", c.name, s.Score, got, s.Reason)
		}
	}
}

func TestFieldsPrecisionAndRecall(t *testing.T) {
	m := score(t, Fields, `{"a":1,"x":1}`, `{"a":1,"b":1,"c":1,"d":1}`).Metrics
	if m["precision"] != 0.5 || m["recall"] != 0.25 || m["f1"] != 1.0/3 {
		t.Errorf("got %v", m)
	}
}

func TestFieldsCountsAFloodOfJunkInLittleSpace(t *testing.T) {
	var output strings.Builder
	fmt.Fprintf(&output, `{"a":1,%q:1`, strings.Repeat("z", 100_000))
	for i := range 4998 {
		fmt.Fprintf(&output, `,"k%d":1`, i)
	}
	s := score(t, Fields, output.String()+"}", `{"a":1}`)
	if s.Metrics["precision"] != 1.0/5000 || s.Metrics["fp:*"] != 4899 || !strings.HasSuffix(s.Reason, "and 4989 more") {
		t.Errorf("got precision %v, %v pooled, reason %q", s.Metrics["precision"], s.Metrics["fp:*"], s.Reason)
	}
	if size := len(fmt.Sprint(s)); size > 4096 {
		t.Errorf("the score takes %d bytes", size)
	}
}

func TestFieldsWeights(t *testing.T) {
	const config = `{"fields":{"id":{"weight":3},"items":{"weight":0},"items[].qty":{"weight":2},"at":{"weight":0}}}`
	const expected = `{"id":1,"name":"a","items":[{"qty":1,"note":"x"}]}`
	check(t, Fields,
		row{output: `{"id":2,"name":"a","items":[{"qty":1,"note":"x"}]}`, expected: expected, config: config, want: 0.5},
		row{output: `{"id":1,"name":"a","items":[{"qty":1,"note":"y"}],"at":5}`, expected: expected, config: config, want: 1},
		row{output: `{"id":1,"name":"a","items":[{"qty":1}],"junk":5}`, expected: expected, config: config, want: 12.0 / 13, reason: "junk"},
		row{expected: expected, config: `{"fields":{"id":{"weight":-1}}}`, err: "id: the weight is -1"},
		row{expected: expected, config: `{"fields":{"items[0]":{}}}`, err: "without an index"},
		row{expected: expected, config: `{"fields":{"id":{"wieght":1}}}`, err: "wieght"},
		row{output: "[" + strings.Repeat("0,", maxValues) + "0]", expected: expected, reason: "over the limit"},
	)
}

func TestFieldsTolerance(t *testing.T) {
	check(t, Fields,
		row{output: `{"a":"X","b":"Y"}`, expected: `{"a":"x","b":"y"}`, config: `{"ignore_case":true,"fields":{"b":{"ignore_case":false}}}`, want: 0.5},
		row{output: `{"n":100.5,"zip":"02135"}`, expected: `{"n":100,"zip":"02134"}`, config: `{"relative_tolerance":0.01}`, want: 0.5},
		row{output: `{"sum":"12.50"}`, expected: `{"sum":12.5}`, config: `{"fields":{"sum":{"tolerance":0}}}`, want: 1},
		row{output: `{"sum":"NaN"}`, expected: `{"sum":12.5}`, config: `{"fields":{"sum":{"tolerance":1e9}}}`},
		row{output: `["March 1st, 2024","2024-03-02"]`, expected: `["2024-02-29","2024-02-29"]`, config: `{"within_days":1}`, want: 0.5},
		row{output: `["03/04/2025"]`, expected: `["2025-04-03"]`, config: `{"within_days":0}`},
		row{output: `["03/04/2025"]`, expected: `["2025-04-03"]`, config: `{"within_days":0,"date_order":"dmy"}`, want: 1},
		row{expected: `1`, config: `{"date_order":"ymd"}`, err: "use dmy or mdy"},
	)
}

func TestJunkNeverRaisesFields(t *testing.T) {
	var object func(t *rapid.T, depth int) map[string]any
	object = func(t *rapid.T, depth int) map[string]any {
		o := map[string]any{}
		for _, key := range []string{"a", "b"} {
			switch n := rapid.IntRange(0, 2+depth).Draw(t, key); {
			case n > 2:
				o[key] = object(t, depth-1)
			case n > 0:
				o[key] = n
			}
		}
		return o
	}
	rapid.Check(t, func(t *rapid.T) {
		rules := map[string]any{}
		for _, path := range []string{"a", "a.b", "a.junk", "b.a", "junk"} {
			rules[path] = map[string]int{"weight": rapid.IntRange(0, 3).Draw(t, path)}
		}
		output := object(t, 2)
		r := row{expected: string(value.Encode(object(t, 2))), config: string(value.Encode(map[string]any{"fields": rules}))}
		last := 1.0
		for _, into := range []any{nil, output["a"], output["b"], output} {
			if o, ok := into.(map[string]any); ok {
				o["junk"] = 1
			}
			r.output = string(value.Encode(output))
			s, err := run(t, Fields, r)
			if err != nil || s.Score > last {
				t.Fatalf("%+v: rose from %v to %v, %v", r, last, s.Score, err)
			}
			last = s.Score
		}
	})
}
