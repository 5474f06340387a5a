package pages

import (
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
)

// reasons are parted by whether they speak for a version.
type reasons struct {
	Concerns some[string]
	Passed   []string
}

var passes = []gate.Code{
	gate.CodeBetter, gate.CodeNoWorse, gate.CodeLessFuel, gate.CodeFaster, gate.CodeCallerNoWorse,
	gate.CodeHiddenPassed, gate.CodeShadowPassed, gate.CodeCanaryPassed,
}

// prefixes complete the messages that cannot stand alone.
var prefixes = map[gate.Code]string{
	gate.CodeBreakingChange:     "it breaks the contract: ",
	gate.CodeDescriptionChanged: "it rewords the contract: ",
	rollout.CodeOverrideReason:  "overridden: ",
	rollout.CodeRejected:        "rejected: ",
}

const maxReasons = 12

func reasonsOf(o rollout.Outcome) (r reasons) {
	var concerns, routine []string
	decided := !o.State.Waiting() || o.State == gate.Canary
	for _, reason := range o.Reasons {
		switch {
		case slices.Contains(passes, reason.Code):
			r.Passed = append(r.Passed, reason.Message)
		case decided && (reason.Code == gate.CodeApprovalAlways || reason.Code == gate.CodeNewTool):
		case reason.Code == gate.CodeApprovalAlways || reason.Code == gate.CodeTagFell: // these would drown the others
			routine = append(routine, reason.Message)
		default:
			concerns = append(concerns, prefixes[reason.Code]+reason.Message)
		}
	}
	r.Concerns = first(maxReasons, append(concerns, routine...))
	return r
}
