package gate

import "time"

// Window is how much traffic a candidate must see in shadow. Both parts must be met.
type Window struct {
	Calls    int
	Duration time.Duration
}

// Off reports whether the window asks for nothing, so that shadow is skipped.
func (w Window) Off() bool { return w.Calls <= 0 && w.Duration <= 0 }

// Traffic counts the calls that both the live version and a candidate answered.
type Traffic struct {
	Calls            int           `json:"calls"`
	LiveErrors       int           `json:"live_errors"`
	CandidateErrors  int           `json:"candidate_errors"`
	LiveInvalid      int           `json:"live_invalid"`
	CandidateInvalid int           `json:"candidate_invalid"`
	Disagreements    int           `json:"disagreements"`
	Elapsed          time.Duration `json:"elapsed_ns"` // since the candidate entered shadow
}

// JudgeShadow rejects a candidate as soon as it has done worse than the live
// version, and passes it once the window is met. Time alone never meets it.
func JudgeShadow(t Traffic, w Window, route Route) Verdict {
	if faults := t.faults(route); len(faults) > 0 {
		return Verdict{Event: EventTrafficFail, Reasons: faults}
	}
	calls := max(w.Calls, 1)
	if t.Calls < calls || t.Elapsed < w.Duration {
		waiting := reason(CodeShadowWaiting, "it has seen %d of %s", t.Calls, count(calls, "call"))
		if t.Elapsed < w.Duration {
			left := max((w.Duration - t.Elapsed).Round(time.Second), time.Second)
			waiting.Message += ", and its window has " + left.String() + " to go"
		}
		return Verdict{Needs: NeedsTraffic, Route: route, Reasons: []Reason{waiting}}
	}
	return Verdict{Event: EventWindowMet, Route: route, Reasons: []Reason{reason(CodeShadowPassed,
		"%s in shadow, with %s and %s", count(t.Calls, "call"),
		count(t.CandidateErrors, "error"), count(t.Disagreements, "disagreement"))}}
}

func (t Traffic) faults(route Route) []Reason {
	calls := count(t.Calls, "shadowed call")
	var faults []Reason
	if t.CandidateErrors > t.LiveErrors {
		faults = append(faults, reason(CodeShadowErrors, "%s in %s, where the live version had %d",
			count(t.CandidateErrors, "error"), calls, t.LiveErrors))
	}
	if t.CandidateInvalid > t.LiveInvalid {
		faults = append(faults, reason(CodeShadowInvalid, "%s in %s, where the live version had %d",
			count(t.CandidateInvalid, "invalid result"), calls, t.LiveInvalid))
	}
	if route == RouteFaster && t.Disagreements > 0 {
		faults = append(faults, reason(CodeShadowDisagreement,
			"it passed as only faster, but disagreed with the live version on %d of %s", t.Disagreements, calls))
	}
	return faults
}
