package rollout

import (
	"slices"
	"testing"
)

func TestTheLogHasFirstGrantsAndTheChangesBeforeARollback(t *testing.T) {
	f := newFixture(t)
	f.configure("    corpus:", "    allow: {http: [api.example.com]}\n    guards: [{use: scorer.wasm, name: g}]\n    corpus:")
	f.propose(rightOn(60))
	f.configure("name: g}", "name: g, action: flag}")
	must(f.Approve(f.ctx, "v2", ApproveOptions{Override: "urgent", Now: true}))
	f.configure("{http: [api.example.com]}", "{}")
	must(f.Rollback(f.ctx, "t", ""))

	want := []string{"first seen with http api.example.com", "guard g: action block to flag", "urgent", "grant http api.example.com removed", "rolled back from v2"}
	all := reasonsOf(must(f.Log(f.ctx, "t")).Entries)
	if got := slices.DeleteFunc(slices.Clone(all), func(reason string) bool { return !slices.Contains(want, reason) }); !slices.Equal(got, want) {
		t.Errorf("got %q, want among them %q", all, want)
	}
}
