package rollout

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

func reasonsOf(entries []store.Entry) (reasons []string) {
	for _, e := range entries {
		reasons = append(reasons, e.Reason)
	}
	return reasons
}

func TestChangesAreLoggedOnceInWords(t *testing.T) {
	f := newFixture(t)
	after := func(change func(), want ...string) {
		t.Helper()
		f.clock = f.clock.Add(time.Minute)
		change()
		for range 2 {
			if got := reasonsOf(must(f.Changes(f.ctx, "t", f.clock))); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	after(func() {})
	after(func() { f.configure("promote:", "promote:\n      score_threshold: 0.88") }, "score_threshold 0 to 0.88")
	after(func() { f.configure("name: yes}", "name: yes, weight: 2}, exact") }, "scorer exact added", "scorer yes: weight 1 to 2")
	after(func() { f.configure(", exact", "") }, "scorer exact removed")
	after(func() { f.configure("weight: 2", "weight: 2, config: {a: 1}") }, "scorer yes: its settings changed")
	after(func() { check(os.Remove(f.path("scorer.wasm"))) })
	after(func() { f.module("scorer.wasm", plugin("score", "(i32.const 1)")) }, "scorer yes: its code changed")
	after(func() {
		f.configure("    corpus:", "    allow: {http: [api.example.com], read: {/d: data}}\n    corpus:")
	},
		"grant http api.example.com added", "grant read /d: data added")
	after(func() { f.write("cases.jsonl", strings.ReplaceAll(cases(100), ":", ": ")) })
	after(func() { f.write("cases.jsonl", "{") })
	after(func() {
		f.write("cases.jsonl", strings.Replace(cases(112), `"split"`, `"expected":"private","split"`, 3))
	},
		"corpus: 12 cases added, 3 relabelled")
	after(func() {
		f.write("cases.jsonl", strings.NewReplacer(`109},"split":"hidden"`, `109},"split":"dev"`, `110},`, `110},"tags":["a"],`, `{"id":"dev-case-12","input":{"n":112},"split":"dev"}`, "").Replace(f.read("cases.jsonl")))
	}, "corpus: 1 case removed, 1 moved to the other split, 1 with another id, group, tag, pin, recording or assertion")
	f.wantVerified()
}

func TestShowHasTheChangesSinceTheLiveVersionWentLive(t *testing.T) {
	f := newFixture(t)
	f.propose(rightOn(60))
	f.write("cases.jsonl", cases(98))
	f.wantText(reasonsOf(must(f.Show(f.ctx, "v2")).Changes), "corpus: 2 cases removed")
	f.clock = f.clock.Add(time.Minute)
	f.approve("v2")
	if got := must(f.Show(f.ctx, "v2")).Changes; len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestAnEvaluationLeavesALargeCorpusToOthers(t *testing.T) {
	f := newFixture(t)
	for i, want := range [][]string{nil, {"corpus: changed"}, {"corpus: 1 case added"}} {
		f.clock = f.clock.Add(time.Minute)
		f.write("cases.jsonl", cases(fewCases+1+i))
		check(f.noteChangesOn(f.ctx, must(f.grounds("t"))))
		if want == nil {
			continue
		}
		if got := reasonsOf(must(f.Changes(f.ctx, "t", f.clock))); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFirstCorpusIsAChange(t *testing.T) {
	f := newFixture(t, "    corpus: cases.jsonl\n", "")
	check(f.NoteChanges(f.ctx))
	f.configure("    scorers:", "    corpus: cases.jsonl\n    scorers:")
	f.wantText(reasonsOf(must(f.Changes(f.ctx, "t", f.clock))), "corpus: 100 cases added")
}
