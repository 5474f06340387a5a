package improve

import (
	"fmt"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

// Why a run stops. The first seven are named after the keys that set them.
const (
	StopRounds  = "rounds"
	StopTokens  = "tokens"
	StopCost    = "cost"
	StopTime    = "time"
	StopTarget  = "target"
	StopPlateau = "plateau"
	StopBrief   = "brief_tokens"
	// StopSplitSpent means that no rewrite could pass on the hidden cases.
	StopSplitSpent = "split_spent"
	// StopReplaced is that of an unfinished run when another was started in its place.
	StopReplaced = "replaced"

	// A run that stopped for one of these can be resumed.
	StopOutage      = "outage"
	StopInterrupted = "interrupted"
)

// Unfinished reports whether a run is going on, or could be resumed.
func Unfinished(run store.Improvement) bool {
	return run.ID != "" && (run.Stop == "" || run.Stop == StopOutage || run.Stop == StopInterrupted)
}

// ending is why a run stops. The zero value means that it goes on.
type ending struct{ stop, problem string }

// position is what the rules for stopping look at, beside the run's own counts.
type position struct {
	// score is the best on dev that counts towards the target.
	score      float64
	splitSpent bool
	// refusal is that of a request that the budget could not pay for, or the brief could not hold.
	refusal ending
}

func due(limits config.Improve, run store.Improvement, at position) ending {
	scoring := run.Goal == config.GoalScore
	switch {
	case scoring && reaches(at.score, limits.Target):
		return ending{StopTarget, fmt.Sprintf("the dev score is %.3f", at.score)}
	case scoring && at.splitSpent:
		return ending{StopSplitSpent, "no rewrite could pass on the hidden cases that are left"}
	case at.refusal.stop != "":
		return at.refusal
	case limits.Time > 0 && run.Elapsed >= limits.Time:
		return ending{StopTime, fmt.Sprintf("it has had its %v", limits.Time)}
	case limits.Plateau > 0 && run.Stale >= limits.Plateau:
		return ending{StopPlateau, "there was no new best in " + term.Count(run.Stale, "round")}
	case run.Rounds >= limits.Rounds:
		return ending{StopRounds, "it has had its " + term.Count(limits.Rounds, "round")}
	}
	return ending{}
}

func reaches(score, target float64) bool { return score > target || !gate.Differ(score, target) }

// pauses follow the rounds of an outage. A run that has not had one answer yet takes only
// the first, since a wrong key is then the likelier cause.
var pauses = []time.Duration{time.Second, 10 * time.Second, time.Minute, 5 * time.Minute}

// pauseAfter returns the wait after so many rounds of outage in a row, or false to give up.
func pauseAfter(outages int, answered bool) (pause time.Duration, goOn bool) {
	if outages > len(pauses) || outages > 1 && !answered {
		return 0, false
	}
	return pauses[outages-1], true
}
