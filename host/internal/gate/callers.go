package gate

import "fmt"

// Caller is how a tool that calls the candidate's did on its own dev cases: with
// the live version in the callee's place, and with the candidate.
type Caller struct {
	Tool string
	Comparison
}

// faults holds the candidate to the rules for its own dev cases.
func (c Caller) faults() []Reason {
	faults := c.Comparison.faults()
	for i, fault := range faults {
		message := fmt.Sprintf("in %s, which calls it, %s", c.Tool, fault.Message)
		if fault.Code == CodeMeanFell {
			message += ": " + some(c.Losses)
		}
		faults[i] = Reason{Code: CodeCallerWorse, Message: message}
	}
	return faults
}

// judgeCallers holds back a verdict that would let the candidate go on, unless
// every caller could be scored.
func judgeCallers(v Verdict, callers []Caller) Verdict {
	if v.Route == "" {
		return v
	}
	for _, c := range callers {
		if c.Inconclusive {
			return unproven(reason(CodeInconclusive, "in %s, which calls it, %s", c.Tool, inconclusive(c.Fault).Message))
		}
		v.Reasons = append(v.Reasons, reason(CodeCallerNoWorse, "%s, which calls it, is %s", c.Tool, noWorse(c.Comparison).Message))
	}
	return v
}
