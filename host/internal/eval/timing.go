package eval

import (
	"context"
	"slices"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/tool"
)

const (
	timedCases = 200 // at most, spread evenly over the cases
	timedCalls = 5   // of each version on each case
)

// Time compares the wall time of two versions, for the Faster route. They take
// turns, one call at a time, so that a busy machine slows both alike, and each
// case counts by its median call, timed where it runs so that a candidate's worker
// is not held against it. Cases that the live version fails are left
// out, and the first that only the candidate fails ends the comparison, as does
// a model's fault. Every call is really made: of the options, only those count
// that say what a tool may reach.
func Time(ctx context.Context, live, candidate *tool.Tool, cases []corpus.Case, opts Options) (gate.Timing, error) {
	var timing gate.Timing
	n := min(len(cases), timedCases)
	for i := 0; i < n && timing.Failures == 0; i++ {
		c := &cases[i*len(cases)/n]
		medians, failed, err := timeCase(ctx, [2]*tool.Tool{live, candidate}, c.Input, opts.callOptions(c, seedOf(c)), i)
		switch {
		case fault(ctx) != nil:
			return gate.Timing{Fault: fault(ctx).Error()}, ctx.Err()
		case err != nil:
			return gate.Timing{}, err
		case failed == nil:
			timing.Cases++
			timing.Live += medians[0]
			timing.Candidate += medians[1]
		case failed != live:
			timing.Failures++
		}
	}
	return timing, nil
}

// timeCase gives the median time of each tool, or the first of them that fails.
// Which one goes first changes with every round, starting from turn.
func timeCase(ctx context.Context, tools [2]*tool.Tool, input []byte, opts host.CallOptions, turn int) (medians [2]time.Duration, failed *tool.Tool, err error) {
	var times [2][timedCalls]time.Duration
	for round := range timedCalls {
		var ok [2]bool
		for step := range 2 {
			who := (turn + round + step) % 2
			outcome, err := tools[who].Call(ctx, input, &opts)
			if err != nil {
				return medians, nil, err
			}
			times[who][round], ok[who] = outcome.Elapsed, outcome.Status == tool.OK
		}
		if who := slices.Index(ok[:], false); who >= 0 {
			return medians, tools[who], nil
		}
	}
	for who := range tools {
		slices.Sort(times[who][:])
		medians[who] = times[who][timedCalls/2]
	}
	return medians, nil, nil
}
