package improve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/workshop"
)

// follow catches up with what the gate, people and other processes have done.
func (l *loop) follow(ctx context.Context) error {
	var versions []store.Version
	var terms []store.Term
	err := l.store.View(ctx, func(tx *store.Tx) (err error) {
		if versions, err = tx.Versions(l.tool); err == nil {
			terms, err = tx.Terms(l.tool)
		}
		return err
	})
	if err != nil {
		return err
	} else if len(terms) == 0 {
		return fmt.Errorf("%s has no live version", l.tool)
	}
	if l.contest.ledger, l.splitSpent, err = l.workshop.Ledger(ctx, l.tool); err != nil {
		return err
	}
	if now := terms[0]; now.Seq != l.kept.Term {
		if err := l.recoverSent(ctx, now.Version); err != nil {
			return err
		}
		l.moveTo(now)
	}
	if !l.scored() {
		if err := l.score(ctx); err != nil {
			return err
		}
	}
	return l.findRivals(ctx, versions)
}

// moveTo holds the archive against a new live version. The tries stay only if it came from
// among them: otherwise they would undo an operator's edit, or bring back what was rolled back.
func (l *loop) moveTo(term store.Term) {
	l.unscore()
	live := term.Version
	if term.Action == string(gate.EventRollBack) || !slices.Contains(slices.Collect(maps.Values(l.kept.Proposed)), live) {
		l.kept = store.Archive{}
	}
	l.kept.Tries = slices.DeleteFunc(l.kept.Tries, func(t store.Archived) bool { return l.kept.Proposed[t.ID] == live })
	maps.DeleteFunc(l.kept.Proposed, func(_, version string) bool { return version == live })
	l.kept.Live, l.kept.Term = live, term.Seq
	l.run.SpentBefore, _ = l.purse.totals()
}

func (l *loop) scored() bool { return len(l.archive.entries) > 0 }

// unscore has the next follow score everything again.
func (l *loop) unscore() {
	if l.scored() {
		l.kept.Tries = l.archive.tries()
	}
	l.archive, l.contest.rivals = archive{}, nil
}

// score fills the archive. A try that no longer runs is dropped.
func (l *loop) score(ctx context.Context) error {
	wanted := append([]store.Archived{{ID: l.kept.Live}}, l.kept.Tries...)
	var refs []string
	for _, w := range wanted {
		refs = append(refs, w.ID)
	}
	scores, err := l.workshop.Scores(ctx, l.tool, refs...)
	if err != nil {
		return err
	} else if len(scores[l.kept.Live]) == 0 {
		return errors.New("the live version has no score on dev cases: airlock eval " + l.tool + " --split dev shows why")
	}
	l.archive, l.rivalCases = archive{goal: workshop.Goal(l.run.Goal)}, map[string]workshop.CaseScores{}
	for _, w := range wanted {
		if len(scores[w.ID]) > 0 {
			l.archive.entries = append(l.archive.entries, entry{w, scores[w.ID]})
		}
	}
	l.contest.goal, l.contest.live = l.archive.goal, l.archive.live()
	if l.run.Start.ID == "" {
		l.run.Start = l.archive.live().mark()
	}
	return nil
}

// findRivals scores each rival once, and takes the dead ends out of the archive.
func (l *loop) findRivals(ctx context.Context, versions []store.Version) error {
	var rivals []rival
	for _, v := range versions {
		if !l.isRival(v) {
			continue
		}
		r := rival{entry{Archived: store.Archived{ID: v.ID}}, v.State.Waiting()}
		if r.cases = l.rivalCases[v.ID]; r.cases == nil {
			scores, err := l.workshop.Scores(ctx, l.tool, v.ID)
			if errors.Is(err, store.ErrFreed) {
				continue
			} else if err != nil {
				return err
			}
			r.cases = append(workshop.CaseScores{}, scores[v.ID]...)
			l.rivalCases[v.ID] = r.cases
		}
		switch {
		case !r.pairsWith(l.archive.live()):
		case l.archive.goal == workshop.GoalScore && r.deadEnd():
			l.abandon(r)
		default:
			rivals = append(rivals, r)
		}
	}
	l.contest.rivals = rivals
	return nil
}

// isRival reports whether a version waits, or came past the dev cases against the live one
// and is not live. A failure on hidden cases that have been rotated away no longer counts.
func (l *loop) isRival(v store.Version) bool {
	has := func(code gate.Code) bool {
		return slices.ContainsFunc(v.Reasons, func(r gate.Reason) bool { return r.Code == code })
	}
	turnedAway := v.Parent == l.kept.Live && v.State != gate.Evaluating
	if l.archive.goal == workshop.GoalSpeed {
		return v.Route == gate.RouteFaster && (v.State.Waiting() || turnedAway) || turnedAway && has(gate.CodeNotFaster)
	}
	if has(gate.CodeHiddenFailed) && !v.State.Waiting() {
		return turnedAway && l.contest.ledger.Fails > 0
	}
	return v.State.Waiting() || turnedAway && v.Hidden != ""
}

// abandon removes the try that became a dead end.
func (l *loop) abandon(r rival) {
	for try, version := range l.kept.Proposed {
		if version == r.ID && try != l.kept.Sending {
			l.archive.remove(try)
		}
	}
}
