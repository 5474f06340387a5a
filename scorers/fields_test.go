package scorers

import (
	"fmt"
	"slices"
	"strings"
	"testing"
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
