package gate

import (
	"slices"

	"github.com/airlock/airlock/host/internal/contract"
)

// Proposal is what decides whether a person must approve a candidate.
type Proposal struct {
	// Architectural is the operator's "approval: architectural". Without it
	// every candidate needs a person.
	Architectural bool
	// How the candidate's contract differs from the live one, and from the baseline.
	FromLive, FromBaseline []contract.Change
	// Grants are those it asks for and the tool lacks, in any readable form.
	Grants    []string
	Route     Route
	ShadowOff bool
	// Canary is whether the tool has that step, and OtherCanary the ID of another
	// version that is in it.
	Canary      bool
	OtherCanary string
}

// TakesCanary reports whether the candidate is a canary before it is live. Clients
// know only the live contract, so one that breaks it cannot answer a share of them.
func (p Proposal) TakesCanary() bool {
	return p.Canary && !slices.ContainsFunc(p.FromLive, func(c contract.Change) bool { return c.Breaking })
}

// NeedsPerson gives every reason why a person must approve. With none, the
// candidate is routine and can go live by itself.
func NeedsPerson(p Proposal) []Reason {
	reasons := ContractReasons(p.FromLive, p.FromBaseline)
	if len(p.Grants) > 0 {
		reasons = append(reasons, reason(CodeGrantsRequested, "it asks for grants, which only airlock.yaml can give: %s", some(p.Grants)))
	}
	switch {
	case p.Route == RouteEquivalent:
		reasons = append(reasons, reason(CodeEquivalentRoute, "it was not shown to be better, only no worse"))
	case p.Route == RouteOverride:
		reasons = append(reasons, reason(CodeOverridden, "the gate's verdict was set aside"))
	case p.Route == RouteFaster && p.ShadowOff:
		reasons = append(reasons, reason(CodeFasterUnshadowed, "it passed as only faster, and shadow is off, so only dev cases show that it agrees"))
	}
	switch {
	case p.Canary && !p.TakesCanary():
		reasons = append(reasons, reason(CodeCanarySkipped, "it cannot be a canary, since clients know only the live contract: approval makes it live for all"))
	case p.OtherCanary != "" && p.Canary && p.Architectural && len(reasons) == 0:
		reasons = append(reasons, reason(CodeCanaryTaken, "%s was the tool's canary when its turn came", p.OtherCanary))
	}
	if !p.Architectural {
		reasons = append(reasons, reason(CodeApprovalAlways, "every rewrite of this tool needs a person's approval"))
	}
	return reasons
}

// ContractReasons gives the changes of contract that need a person. NeedsPerson
// includes them; alone, they help to explain a candidate that was turned away.
func ContractReasons(fromLive, fromBaseline []contract.Change) []Reason {
	var reasons []Reason
	for _, c := range fromLive {
		switch {
		case c.Breaking:
			reasons = append(reasons, reason(CodeBreakingChange, "%s", c))
		case c.Wording:
			reasons = append(reasons, reason(CodeDescriptionChanged, "%s", c))
		}
	}
	for _, c := range fromBaseline {
		if c.Breaking && !slices.Contains(fromLive, c) {
			reasons = append(reasons, reason(CodeBreakingChange, "%s (against the baseline)", c))
		}
	}
	return reasons
}
