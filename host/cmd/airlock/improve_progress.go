package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/improve"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

// liveRun is an improve.Listener that writes a line for each rewrite. On a terminal, a
// bar below those shows the round that is under way.
type liveRun struct {
	w        *term.Writer
	settings config.Improve
	done     int // rounds
	bar      *term.Progress
}

// pause wipes the bar, so that a line can be written.
func (l *liveRun) pause() {
	if l.bar != nil {
		l.bar.Stop()
		l.bar = nil
	}
}

func (l *liveRun) goOn() {
	if l.w.Terminal() {
		l.bar = l.w.Progress()
		l.bar.Update("improving", l.done, l.settings.Rounds)
	}
}

func (l *liveRun) Began(run store.Improvement, s config.Improve, resumed bool) {
	defer l.goOn()
	l.settings, l.done = s, run.Rounds
	if resumed {
		l.w.Line("Resuming run %s after %s and %s; --restart starts a new one.", run.ID, count(run.Rounds, "round"), spending(run.Spent))
	}
	proposer := s.Model
	if len(s.Command) > 0 {
		proposer = s.Command[0]
	}
	l.w.Line("Run %s: %s rewrites %s for %s, in at most %s and %s.", run.ID, shorten(proposer), term.Bold.Of(run.Tool), run.Goal,
		count(s.Rounds, "round"), spending(s.Budget))
}

func (l *liveRun) Ended(round store.Round) {
	l.pause()
	defer l.goOn()
	l.done = round.Number
	styles := map[string]term.Style{improve.Kept: term.Green, improve.Outage: term.Red}
	for _, r := range round.Rewrites {
		l.w.Line("round %s  best %s  %s  %s %s", fmt.Sprintf("%*d", len(fmt.Sprint(l.settings.Rounds)), round.Number),
			merit(l.settings.Goal, round.Best), term.Pad(term.Dollars(round.Spent.Cost), len("$0.0012")),
			cmp.Or(styles[r.Outcome], term.Dim).Of(term.Pad(r.Outcome, len(improve.Discarded))), l.describe(r))
	}
}

func (l *liveRun) describe(r store.Rewrite) string {
	var parts []string
	switch r.Outcome {
	case improve.Kept, improve.Discarded:
		parts = append(parts, fmt.Sprintf("%s from %s: %s", r.Try.ID, r.Parent, merit(l.settings.Goal, r.Try)))
	case improve.Repeat:
		parts = append(parts, "the same as "+r.Try.ID)
		r.Note, r.Problem = "", ""
	case improve.Stopped:
		parts = append(parts, "before its end")
	default:
		parts = append(parts, r.Try.ID)
	}
	if r.Repairs > 0 {
		parts = append(parts, "after "+count(r.Repairs, "repair"))
	}
	if detail := strings.Join(strings.Fields(cmp.Or(r.Problem, r.Note)), " "); detail != "" {
		parts = append(parts, "("+term.Clip(detail, maxNote)+")")
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (l *liveRun) Sent(s store.Sent) {
	l.pause()
	defer l.goOn()
	l.w.Line("Proposed %s as %s: %s.", s.Try, term.Bold.Of(s.Version), styledState(s.State))
}

func (l *liveRun) Exposed(why string) {
	l.pause()
	defer l.goOn()
	l.w.Block(term.Yellow.Of("warning: "), shorten("the command could read the project, so a person must approve what it writes: "+why))
}
