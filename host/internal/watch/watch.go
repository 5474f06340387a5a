// Package watch decides what becomes of a live version that does badly: whether a
// cycle counts against it, when to act, where a rollback may lead, and whether that
// version does better. Its functions are pure; package rollout measures and moves.
package watch

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// Actor is who the log says made the watch's moves, and raised every alarm.
const Actor = "watch"

// The codes of the watch's alarms.
const (
	AlarmUnder        = "under_threshold"
	AlarmBurst        = "error_burst"
	AlarmInconclusive = "inconclusive"
)

// Raises reports whether an alarm is the watch's, and not an audit's.
func Raises(a store.Alarm) bool {
	return a.Code == AlarmUnder || a.Code == AlarmBurst || a.Code == AlarmInconclusive
}

// The verdicts on a cycle. The last two count neither way.
const (
	Good         = "good"
	Under        = "under"
	Inconclusive = "inconclusive"
	Idle         = "idle" // there was nothing to score it on
)

// Fewer calls or ratings than these say too little.
const (
	MinCalls   = 10
	MinRatings = 5
)

// rounding is the shortfall that a sum of scores may have and still reach a threshold.
const rounding = 1e-9

// Trouble is what is wrong with a live version. Its zero value is nothing.
type Trouble struct {
	// Cases and Calls say where it shows. It may be neither: only feedback or ratings.
	Cases, Calls bool
	// Bar is the score that it misses.
	Bar float64
	// Weight is the share that ratings had in that score.
	Weight float64
	Why    string
}

// Streak counts the latest cycles of a term, which come newest first, that were under
// the threshold with no good one between.
func Streak(cycles []store.Cycle, term int64) (n int) {
	for _, c := range cycles {
		if c.Term != term || c.Verdict == Good {
			break
		}
		if c.Verdict == Under {
			n++
		}
	}
	return n
}

// Blind reports whether the latest two cycles of a term were both inconclusive.
func Blind(cycles []store.Cycle, term int64) bool {
	return len(cycles) >= 2 && !slices.ContainsFunc(cycles[:2], func(c store.Cycle) bool { return c.Term != term || c.Verdict != Inconclusive })
}

// Bursts holds the calls of the rule's window to it.
func Bursts(rule config.Burst, c store.CallCounts) (Trouble, bool) {
	if c.Errors < rule.Errors || float64(c.Errors)+rounding < rule.Share*float64(c.Calls) {
		return Trouble{}, false
	}
	return Trouble{Calls: true, Bar: 1 - rule.Share, Why: fmt.Sprintf("%d of its last %d calls failed", c.Errors, c.Calls)}, true
}

// OneCaller reports whether the failures among recorded calls are all one caller's, while
// others call enough to show that the tool works. Its arguments are then the likely cause.
func OneCaller(calls []store.Call) bool {
	failing, answered := map[string]bool{}, 0
	for i := range calls {
		if status := tool.Status(calls[i].Status); status == tool.Failed || status == tool.InvalidResult {
			failing[calls[i].Caller] = true
		}
	}
	for i := range calls {
		if tool.Status(calls[i].Status) == tool.OK && !failing[calls[i].Caller] {
			answered++
		}
	}
	return len(failing) == 1 && answered >= MinCalls
}
