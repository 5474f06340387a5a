package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/schema"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/workshop"
)

func TestListing(t *testing.T) {
	for _, o := range ops {
		if _, err := schema.Compile(o.schema()); err != nil || !strings.HasPrefix(o.name, "airlock_") {
			t.Errorf("%s: %v", o.name, err)
		}
	}
}

func TestBadArguments(t *testing.T) {
	var d Desk
	for args, want := range map[string]string{
		`[]`:                              "must be a JSON object",
		`{"tool": "t"}`:                   "parent",
		`{"tool": "t", "parnet": "live"}`: `did you mean "parent"`,
		`{"tool": "t", "parent": 3}`:      "$.parent",
		`{"tool": "t", "parent": "live", "files": null}`:           "nothing to try",
		`{"tool": "t", "parent": "live", "edits": [{"old": "a"}]}`: "new",
		strings.Repeat(" ", maxArguments+1):                        "limit of 4 MiB",
	} {
		if got, err := d.Answer(t.Context(), Request{Name: "airlock_try", Arguments: []byte(args)}); err == nil || !strings.Contains(got, want) {
			t.Errorf("%.80s: got %q, want %q", args, got, want)
		}
	}
}

func TestChange(t *testing.T) {
	parent := source.Files{"a.ts": []byte("one\ntwo\n"), "b.ts": []byte("b\n")}
	type edits = []struct{ File, Old, New string }
	got, err := change{
		Delete: []string{"b.ts"}, Files: map[string]string{"./c.ts": "c"},
		Edits: edits{{Old: "one", New: "1"}}, Diff: "--- a/a.ts\n+++ b/a.ts\n@@ -1,2 +1,2 @@\n 1\n-two\n+2\n",
	}.apply(parent)
	if text := fmt.Sprintf("%q", got); err != nil || text != `map["a.ts":"1\n2\n" "c.ts":"c\n"]` || len(parent["b.ts"]) == 0 {
		t.Errorf("got %s, %v", text, err)
	}
	delete(parent, "b.ts")
	for want, c := range map[string]change{
		"the files are a.ts":          {Delete: []string{"x.ts"}},
		"outside the tool's folder":   {Files: map[string]string{"../a.ts": "x"}},
		"leaves code out":             {Files: map[string]string{"a.ts": "1\n// ... rest unchanged\n"}},
		"send it under that name":     {Files: map[string]string{"index.ts": "x"}},
		"edit 2: a.ts: the old text ": {Edits: edits{{Old: "one", New: "1"}, {Old: "one", New: "1"}}},
	} {
		if _, err := c.apply(parent); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAdvice(t *testing.T) {
	better := workshop.Verdict{Worth: true, Route: gate.RouteBetter}
	for _, c := range []struct {
		try   workshop.Try
		spent bool
		want  string
	}{
		{workshop.Try{Wins: 30, Score: 0.8, Verdict: better}, false, "ready: if it loses 0 hidden cases too, it must win only 6"},
		{workshop.Try{Wins: 30, Score: 1, Verdict: better}, false, "no dev failure is left"},
		{workshop.Try{Wins: 8, Verdict: better}, false, "do not propose it yet"},
		{workshop.Try{Wins: 30, Verdict: better}, true, "used up"},
		{workshop.Try{Wins: 30}, false, "the gate would refuse it"},
		{workshop.Try{Wins: 30, Score: 0.5, ParentScore: 0.6, Verdict: better}, false, `go back to parent "t1"`},
		{workshop.Try{Verdict: workshop.Verdict{Worth: true, Route: gate.RouteFaster}}, true, "needs no hidden attempt"},
		{workshop.Try{Version: "v2"}, false, "proposed already, as v2"},
	} {
		c.try.ID, c.try.Parent, c.try.Live = "t2", "t1", "v1"
		if got := advise(c.try, gate.Ledger{}, c.spent); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestALongFileIsReadInParts(t *testing.T) {
	var text, read strings.Builder
	for n := range 10000 {
		fmt.Fprintf(&text, "line %d\n", n)
	}
	for from := 1; from > 0; {
		var p page
		p.file("a.ts", []byte(text.String()), from, true)
		parts := strings.Split(p.String(), "```\n")
		if read.WriteString(parts[1]); p.Len() > maxResult {
			t.Fatalf("a part has %d bytes", p.Len())
		}
		if _, err := fmt.Sscanf(parts[2], "That is a part of its 10000 lines. For more, ask with file \"a.ts\" and line %d.", &from); err != nil {
			from = 0
		}
	}
	if read.String() != text.String() {
		t.Errorf("read %d of %d bytes", read.Len(), text.Len())
	}
}

func TestQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(1)
		leave, _ := q.enter(t.Context(), nil)
		ctx, cancel := context.WithCancel(t.Context())
		for range maxWaiting {
			go func() {
				if _, err := q.enter(ctx, nil); !errors.Is(err, context.Canceled) {
					t.Errorf("a waiting call got %v", err)
				}
			}()
		}
		synctest.Wait()
		if _, err := q.enter(t.Context(), nil); !errors.Is(err, errBusy) {
			t.Errorf("one too many got %v", err)
		}
		cancel()
		synctest.Wait()
		leave()
		if _, err := q.enter(t.Context(), nil); err != nil {
			t.Errorf("once it was empty: %v", err)
		}
	})
}
