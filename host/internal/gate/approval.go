package gate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/contract"
)

// Proposal is what decides whether a person must approve a candidate.
type Proposal struct {
	Kind Kind
	// Callers are the tools that call one which is to be removed.
	Callers []string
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

	// RetypesCorpus means that the cases would be read differently under its schemas.
	RetypesCorpus bool
	// StockText is that of the Comparison on dev cases, and HiddenStockText whether
	// the one on hidden cases has any.
	StockText       string
	HiddenStockText bool
	// Cost is what finding it took, and MaxCost the most that is routine, in dollars.
	Cost, MaxCost float64
	// Unconfined means that its proposer could have read the hidden cases.
	Unconfined bool
	// Imported means that it was built in another project.
	Imported bool
	// Suspended is why the tool's automatic promotion is, or empty.
	Suspended string
	Critics   Objections
}

// Objections are what a tool's critics have against a candidate.
type Objections struct {
	// Flagged are the dev cases on which one found what it does not in the live output.
	Flagged []string
	// Failed names those that could not say.
	Failed []string
}

// TakesCanary reports whether the candidate is a canary before it is live. Clients
// know only the live contract, so one that breaks it cannot answer a share of them.
func (p Proposal) TakesCanary() bool {
	return p.Canary && !slices.ContainsFunc(p.FromLive, func(c contract.Change) bool { return c.Breaking })
}

// NeedsPerson gives every reason why a person must approve. With none, the
// candidate is routine and can go live by itself.
func NeedsPerson(p Proposal) []Reason {
	reasons := slices.Concat(kindReasons(p), ContractReasons(p.FromLive, p.FromBaseline), circumstances(p))
	if p.RetypesCorpus {
		reasons = append(reasons, reason(CodeRetypesCorpus, "once it is live, its schemas would give other types to values in the corpus"))
	}
	const stock = "a model scored it, and many of the %s cases that it won have the same new text%s: check that this does not address the judge"
	if p.StockText != "" {
		reasons = append(reasons, reason(CodeStockText, stock, "dev", " ("+strconv.Quote(p.StockText)+")"))
	} else if p.HiddenStockText {
		reasons = append(reasons, reason(CodeStockText, stock, "hidden", ""))
	}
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
	if !p.Architectural && p.Kind == KindRewrite {
		reasons = append(reasons, reason(CodeApprovalAlways, "every rewrite of this tool needs a person's approval"))
	}
	return reasons
}

func kindReasons(p Proposal) []Reason {
	switch {
	case p.Kind == KindNewTool:
		return []Reason{reason(CodeNewTool, "it is a new tool, which no case has tested")}
	case p.Kind == KindRemoval && len(p.Callers) > 0:
		return []Reason{reason(CodeRemoval, "it removes the tool, and so breaks those that call it: %s", strings.Join(p.Callers, ", "))}
	case p.Kind == KindRemoval:
		return []Reason{reason(CodeRemoval, "it removes the tool, which no other tool calls")}
	}
	return nil
}

// costRounding is what a sum of prices may be over a limit that it only reaches.
const costRounding = 1e-9

// circumstances are the reasons that lie outside the candidate's source and contract.
func circumstances(p Proposal) (reasons []Reason) {
	if p.Cost > p.MaxCost+costRounding {
		reasons = append(reasons, reason(CodeOverCost, "the cycle that found it cost $%.4g, which is over promote.max_cost, $%g", p.Cost, p.MaxCost))
	}
	if p.Unconfined {
		reasons = append(reasons, reason(CodeUnconfined, "its proposer was not kept out of the project, and may have read the hidden cases"))
	}
	if p.Imported {
		reasons = append(reasons, reason(CodeImported, "it was imported, and only its signer vouches that its module was built from its source"))
	}
	if p.Suspended != "" && p.Architectural {
		reasons = append(reasons, reason(CodeSuspended, "%s", p.Suspended))
	}
	if flagged := p.Critics.Flagged; len(flagged) > 0 {
		reasons = append(reasons, reason(CodeCriticFlagged, "on %s a critic found what it does not in the live output: %s", count(len(flagged), "dev case"), some(flagged)))
	}
	if failed := p.Critics.Failed; len(failed) > 0 {
		reasons = append(reasons, reason(CodeCriticFailed, "%s failed on it: %s", count(len(failed), "critic"), some(failed)))
	}
	return reasons
}

// Circumstantial reports whether a reason may change while the candidate does not, so
// that it holds only until NeedsPerson is asked again.
func (r Reason) Circumstantial() bool {
	return slices.Contains([]Code{CodeOverCost, CodeSuspended, CodeCriticFlagged, CodeCriticFailed}, r.Code)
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
