// Package gate decides whether a candidate may replace a tool's live version.
// Every decision is a pure function of plain values; running, storing and
// serving are the caller's work.
//
// The caller runs both versions on the dev split, pairs the runs with [Compare]
// and calls [JudgeDev]. A verdict either names the evidence that it still
// [Verdict.Needs], which goes to [JudgeHidden], [JudgeTiming] or [JudgeShadow],
// or carries the [Event] to give to [Next].
package gate

import (
	"fmt"
	"strconv"
	"strings"
)

// Verdict is the outcome of one step. It is safe to show to a model or agent.
// Exactly one of Event and Needs is set.
type Verdict struct {
	Event   Event    `json:"event,omitempty"`
	Needs   Evidence `json:"needs,omitempty"`
	Route   Route    `json:"route,omitempty"` // empty when the candidate was turned away
	Reasons []Reason `json:"reasons"`
}

// Evidence names what an undecided verdict is waiting for.
type Evidence string

// The evidence that a verdict can ask for.
const (
	NeedsHidden  Evidence = "hidden"  // a run on the hidden split, for JudgeHidden
	NeedsTiming  Evidence = "timing"  // interleaved wall time, for JudgeTiming
	NeedsTraffic Evidence = "traffic" // more calls or time, for JudgeShadow or JudgeCanary
)

// Route is the ground on which a candidate goes forward.
type Route string

// The routes through the gate.
const (
	RouteBetter     Route = "better"     // it scores higher, also on the hidden split
	RouteFaster     Route = "faster"     // it gives the same outputs for less
	RouteEquivalent Route = "equivalent" // it claims only to be no worse
	RouteOverride   Route = "override"   // a person set the verdict aside
)

// Reason is one finding. Text that came from a corpus, contract or plugin is
// quoted in Message, with control characters escaped.
type Reason struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Code names a finding. Codes are stored and shown, so they never change.
type Code string

// Findings on building, which the caller makes.
const (
	CodeBuildFailed   Code = "build_failed"
	CodeInvalidModule Code = "invalid_module"
)

// Findings on the dev split and in timing.
const (
	CodeMeanFell       Code = "mean_fell"
	CodeTagFell        Code = "tag_fell"
	CodePinnedWorse    Code = "pinned_worse"
	CodeNewDenial      Code = "new_denial"
	CodeQuotesInputs   Code = "quotes_inputs"
	CodeAddressesJudge Code = "addresses_judge"
	CodeTimeouts       Code = "timeouts"
	CodeInconclusive   Code = "inconclusive"
	CodeNoBetter       Code = "no_better"
	CodeSplitSpent     Code = "split_spent"
	CodeNotFaster      Code = "not_faster"
	CodeBetter         Code = "better"
	CodeNoWorse        Code = "no_worse"
	CodeLessFuel       Code = "less_fuel"
	CodeFaster         Code = "faster"
)

// Findings on the tools that call the candidate's, and on upstreams' tools.
const (
	CodeCallerWorse   Code = "caller_worse"
	CodeCallerNoWorse Code = "caller_no_worse"
	CodeScoredAlone   Code = "scored_alone"
	CodeUnrunnable    Code = "unrunnable"
)

// Findings on the hidden split. Only the first two appear in a Verdict.
const (
	CodeHiddenPassed   Code = "hidden_passed"
	CodeHiddenFailed   Code = "hidden_failed"
	CodeBelowThreshold Code = "below_threshold"
	CodeNotSignificant Code = "not_significant"
)

// Findings in shadow.
const (
	CodeShadowWaiting      Code = "shadow_waiting"
	CodeShadowPassed       Code = "shadow_passed"
	CodeShadowErrors       Code = "shadow_errors"
	CodeShadowInvalid      Code = "shadow_invalid_results"
	CodeShadowDisagreement Code = "shadow_disagreement"
	CodeShadowIncomparable Code = "shadow_incomparable"
	CodeShadowDiverged     Code = "shadow_diverged"
	CodeShadowWrites       Code = "shadow_writes"
	CodeShadowEmpty        Code = "shadow_empty"
	CodeShadowScore        Code = "shadow_score_fell"
	CodeShadowUnscored     Code = "shadow_unscored"
)

// Findings on a canary.
const (
	CodeCanaryWaiting     Code = "canary_waiting"
	CodeCanaryPassed      Code = "canary_passed"
	CodeCanaryErrors      Code = "canary_errors"
	CodeCanaryInvalid     Code = "canary_invalid_results"
	CodeCanarySkipped     Code = "canary_skipped"
	CodeCanaryInterrupted Code = "canary_interrupted"
)

// Why a person must approve.
const (
	CodeApprovalAlways     Code = "approval_always"
	CodeBreakingChange     Code = "breaking_change"
	CodeDescriptionChanged Code = "description_changed"
	CodeGrantsRequested    Code = "grants_requested"
	CodeEquivalentRoute    Code = "equivalent_route"
	CodeOverridden         Code = "overridden"
	CodeFasterUnshadowed   Code = "faster_unshadowed"
	CodeCanaryTaken        Code = "canary_taken"
	CodeNewTool            Code = "new_tool"
	CodeRemoval            Code = "removal"
	CodeRetypesCorpus      Code = "retypes_corpus"
	CodeStockText          Code = "stock_text"
	CodeOverCost           Code = "over_cost"
	CodeUnconfined         Code = "unconfined"
	CodeImported           Code = "imported"
	CodeSuspended          Code = "suspended"
	CodeCriticFlagged      Code = "critic_flagged"
	CodeCriticFailed       Code = "critic_failed"
)

func reason(code Code, format string, args ...any) Reason {
	return Reason{Code: code, Message: fmt.Sprintf(format, args...)}
}

func rejected(reasons ...Reason) Verdict { return Verdict{Event: EventFail, Reasons: reasons} }
func unproven(reasons ...Reason) Verdict { return Verdict{Event: EventUnproven, Reasons: reasons} }

// count gives "1 case" or "2 cases".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some quotes the first few items of a list, and counts the rest.
func some(items []string) string {
	const shown = 5
	var quoted []string
	for _, item := range items[:min(len(items), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.200q", item))
	}
	list := strings.Join(quoted, ", ")
	if len(items) > shown {
		list += " and " + strconv.Itoa(len(items)-shown) + " more"
	}
	return list
}

// fromTo shows a change of score, with enough digits to tell its ends apart.
func fromTo(from, to float64) string {
	digits := 3
	for digits < 9 && fmt.Sprintf("%.*f", digits, from) == fmt.Sprintf("%.*f", digits, to) {
		digits++
	}
	return fmt.Sprintf("from %.*f to %.*f", digits, from, digits, to)
}
