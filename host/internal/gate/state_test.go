package gate

import (
	"errors"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/contract"
)

func TestNextAllowsOnlyTheTable(t *testing.T) {
	table := map[State]map[Event]State{
		Evaluating: {EventAdopt: Live, EventAsk: Review, EventPass: Shadow, EventFail: Rejected, EventUnproven: Unproven, EventReject: Rejected, EventHotfix: Live},
		Rejected:   {EventOverride: Shadow, EventHotfix: Live},
		Unproven:   {EventOverride: Shadow, EventHotfix: Live, EventReject: Rejected, EventRejudge: Evaluating},
		Shadow:     {EventWindowMet: Review, EventTrafficDoubt: Review, EventTrafficFail: Rejected, EventHotfix: Live, EventReject: Rejected, EventRejudge: Evaluating},
		Review:     {EventApprove: Live, EventHotfix: Live, EventReject: Rejected, EventRejudge: Evaluating},
		Canary:     {EventWindowMet: Live, EventInterrupt: Review, EventTrafficFail: Rejected, EventHotfix: Live, EventReject: Rejected, EventRejudge: Evaluating},
		Live:       {EventRetire: Retired},
		Retired:    {EventRollBack: Live, EventHotfix: Live},
	}
	for from, row := range table {
		for event := range transitions {
			got, err := Next(from, event, Facts{Built: true})
			if got != row[event] || errors.Is(err, ErrTransition) != (row[event] == "") {
				t.Errorf("%s on %s: got %q, %v; want %q", from, event, got, err, row[event])
			}
		}
		if want := row[EventWindowMet] != "" || from == Review; from.Waiting() != want {
			t.Errorf("%s.Waiting() = %v", from, !want)
		}
	}
}

func TestNextFollowsTheFacts(t *testing.T) {
	for _, tt := range []struct {
		from  State
		event Event
		facts Facts
		want  State
	}{
		{Evaluating, EventPass, Facts{Routine: true}, Shadow},
		{Evaluating, EventPass, Facts{ShadowOff: true}, Review},
		{Evaluating, EventPass, Facts{ShadowOff: true, Routine: true}, Live},
		{Evaluating, EventPass, Facts{ShadowOff: true, Routine: true, Canary: true}, Canary},
		{Shadow, EventWindowMet, Facts{Routine: true}, Live},
		{Shadow, EventWindowMet, Facts{Routine: true, Canary: true}, Canary},
		{Review, EventApprove, Facts{Canary: true}, Canary},
		{Canary, EventWindowMet, Facts{Canary: true}, Live},
		{Unproven, EventOverride, Facts{Built: true, ShadowOff: true, Routine: true}, Review},
	} {
		if got, err := Next(tt.from, tt.event, tt.facts); got != tt.want {
			t.Errorf("%+v: got %q, %v", tt, got, err)
		}
	}
}

func TestNextSaysWhatToDo(t *testing.T) {
	for _, tt := range []struct {
		from  State
		event Event
		built bool
		want  string
	}{
		{Unproven, EventApprove, true, "approve --override REASON"},
		{Shadow, EventApprove, true, "until its window is met"},
		{Live, EventReject, true, "use rollback"},
		{Rejected, EventApprove, false, "did not build"},
		{Rejected, EventOverride, false, "did not build"},
		{Evaluating, EventHotfix, false, "did not build"},
		{Evaluating, "", true, "unknown event"},
		{"paused", EventHotfix, true, "unknown state"},
	} {
		if _, err := Next(tt.from, tt.event, Facts{Built: tt.built}); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}

func TestNeedsPerson(t *testing.T) {
	breaking := []contract.Change{{Path: "input.zip", Message: "removed", Breaking: true}}
	wording := []contract.Change{{Path: "description", Message: "changed", Wording: true}}
	harmless := []contract.Change{{Path: "input.zip", Message: "new optional parameter"}}
	for _, tt := range []struct {
		proposal Proposal
		want     string
	}{
		{Proposal{Route: RouteBetter, ShadowOff: true}, ""},
		{Proposal{Route: RouteFaster}, ""},
		{Proposal{FromLive: harmless, FromBaseline: wording}, ""},
		{Proposal{FromLive: breaking, FromBaseline: breaking}, "breaking_change"},
		{Proposal{FromBaseline: breaking}, "breaking_change"},
		{Proposal{FromLive: wording}, "description_changed"},
		{Proposal{Grants: []string{"state"}}, "grants_requested"},
		{Proposal{Canary: true, FromLive: harmless}, ""},
		{Proposal{Canary: true, FromLive: breaking}, "breaking_change canary_skipped"},
		{Proposal{Canary: true, FromBaseline: breaking}, "breaking_change"},
		{Proposal{Route: RouteEquivalent}, "equivalent_route"},
		{Proposal{Route: RouteOverride}, "overridden"},
		{Proposal{Route: RouteFaster, ShadowOff: true}, "faster_unshadowed"},
	} {
		if got, want := codes(NeedsPerson(tt.proposal)), strings.TrimSpace(tt.want+" approval_always"); got != want {
			t.Errorf("%+v: got %q, want %q", tt.proposal, got, want)
		}
		tt.proposal.Architectural = true
		if got := codes(NeedsPerson(tt.proposal)); got != tt.want {
			t.Errorf("%+v: got %q, want %q", tt.proposal, got, tt.want)
		}
	}
}
