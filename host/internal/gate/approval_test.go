package gate

import (
	"strings"
	"testing"
)

func TestEachCauseHasItsOwnCode(t *testing.T) {
	for _, tt := range []struct {
		proposal   Proposal
		want, says string
	}{
		{Proposal{Cost: 0.1 + 0.2, MaxCost: 0.3}, "", ""},
		{Proposal{Cost: 2.01, MaxCost: 2}, "over_cost", "$2.01"},
		{Proposal{Cost: 0.01}, "over_cost", "$0"},
		{Proposal{Unconfined: true}, "unconfined", "hidden cases"},
		{Proposal{Suspended: "ratings fell"}, "suspended", "ratings fell"},
		{Proposal{RetypesCorpus: true}, "retypes_corpus", "schemas"},
		{Proposal{Critics: Objections{Flagged: []string{"a\x1b"}}}, "critic_flagged", `"a\x1b"`},
		{Proposal{Critics: Objections{Failed: []string{"rules"}}}, "critic_failed", "rules"},
		{Proposal{Kind: KindNewTool, Grants: []string{"state"}}, "new_tool grants_requested", "new tool"},
		{Proposal{Kind: KindRemoval}, "removal", "no other tool"},
		{Proposal{Kind: KindRemoval, Callers: []string{"a", "b"}}, "removal", "call it: a, b"},
	} {
		tt.proposal.Architectural = true
		got := NeedsPerson(tt.proposal)
		if codes(got) != tt.want || tt.says != "" && !strings.Contains(got[0].Message, tt.says) {
			t.Errorf("%+v: got %v, want %s with %q", tt.proposal, got, tt.want, tt.says)
		}
	}
}
