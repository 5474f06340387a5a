package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/workshop"
)

// casesAfterTry is how many cases come with a try's result, to save a call.
const casesAfterTry = 3

// maxIDs is how many lost cases it names.
const maxIDs = 20

const splitSpent = "Its hidden attempts are used up: no rewrite can pass until the operator adds cases."

type tryArgs struct {
	Tool, Parent, Note, Contract string
	Goal                         workshop.Goal
	change
}

func try(ctx context.Context, w workshop.Workshop, a tryArgs) (string, error) {
	if a.isEmpty() && a.Contract == "" {
		return "", errors.New("there is nothing to try: give files, edits or a diff")
	}
	parent, err := w.Read(ctx, a.Tool, a.Parent)
	if err != nil {
		return "", err
	}
	c := workshop.Change{Parent: parent.ID, Note: a.Note, Goal: a.Goal, Full: true}
	if c.Files, err = a.apply(parent.Files); err != nil {
		return "", fmt.Errorf("%w\n\nNothing was tried. Check that %s is the parent that you meant (airlock_source shows it), and send the whole change again", err, parent.ID)
	}
	if a.Contract != "" {
		c.Contract = []byte(a.Contract)
	}
	t, err := w.Try(ctx, a.Tool, c)
	if err != nil {
		return "", err
	}
	return reportTry(ctx, w, t)
}

func reportTry(ctx context.Context, w workshop.Workshop, t workshop.Try) (string, error) {
	var p page
	if t.Repeat {
		p.line("That source is the same as %s, apart from white space and comments, so nothing was run.", t.ID)
	}
	switch t.Outcome {
	case workshop.Unbuilt:
		p.fact(t.ID+" does not build", t.Problem)
		return "", errors.New(p.next("mend it with airlock_try, parent %q.", t.ID))
	case workshop.Inconclusive:
		p.fact(t.ID+" could not be scored", t.Problem)
		return "", errors.New(p.next("that may be no fault of the source. Try it again later, and tell the user if it lasts."))
	case workshop.Cut:
		p.fact(t.ID+" was stopped early", t.Problem)
		return p.next("airlock_cases with ref %q shows what it does.", t.ID), nil
	}
	p.figures(t)
	p.examples(ctx, w, t, p.againstParent(ctx, w, t))
	ledger, spent, err := w.Ledger(ctx, t.Tool)
	if err != nil {
		return "", err
	}
	return p.next("%s", advise(t, ledger, spent)), nil
}

func (p *page) figures(t workshop.Try) {
	against := fmt.Sprintf("live %s: %.3f", t.Live, t.LiveScore)
	if t.Parent != t.Live {
		against = fmt.Sprintf("parent %s: %.3f, %s", t.Parent, t.ParentScore, against)
	}
	p.line("%s: dev score %.3f (%s). Against live it wins %d cases and loses %d.", t.ID, t.Score, against, t.Wins, t.Losses)
	if t.Goal == workshop.GoalSpeed || t.SameOutputs {
		p.line("fuel: %d (live: %d). Same outputs as live: %t.", t.Fuel, t.LiveFuel, t.SameOutputs)
	}
	p.fact("lost against live", some(t.Lost, t.Losses))
	if !t.Verdict.Worth {
		p.reasons("gate", t.Verdict.Reasons)
	}
}

// some lists the first IDs of so many.
func some(ids []string, total int) string {
	ids = ids[:min(len(ids), maxIDs)]
	if len(ids) < total {
		return fmt.Sprintf("%s and %d more", strings.Join(ids, ", "), total-len(ids))
	}
	return strings.Join(ids, ", ")
}

// againstParent says what the change itself did, and returns the cases that it broke.
// Like examples it is an extra, so a try's result does not fail for want of it.
func (p *page) againstParent(ctx context.Context, w workshop.Workshop, t workshop.Try) (lost []string) {
	if t.Parent == t.Live {
		return t.Lost
	}
	scores, err := w.Scores(ctx, t.Tool, t.Parent, t.ID)
	before, after := scores[t.Parent], scores[t.ID]
	if err != nil || len(before) != len(after) {
		return t.Lost
	}
	wins := 0
	for i, c := range after {
		if c.Score > before[i].Score {
			wins++
		} else if c.Score < before[i].Score {
			lost = append(lost, c.ID)
		}
	}
	p.line("Against its parent it wins %d and loses %d.", wins, len(lost))
	p.fact("lost against the parent", some(lost, len(lost)))
	return lost
}

// examples shows cases that the try lost, or else some that it still fails.
func (p *page) examples(ctx context.Context, w workshop.Workshop, t workshop.Try, lost []string) {
	found, err := w.Cases(ctx, t.Tool, t.ID, workshop.CaseQuery{IDs: lost[:min(len(lost), casesAfterTry)], Limit: casesAfterTry})
	if err != nil || len(found.Cases) == 0 {
		return
	}
	p.weaknesses(found)
	which := "Some of them"
	if len(lost) > 0 {
		which = "Some that it lost"
	}
	p.line("It fails %d of %d dev cases (airlock_cases with ref %q has them all). %s:", found.Failed, found.Total, t.ID, which)
	p.cases(found.Cases, (*page).devCase)
}

// advise says what to do with a try that was scored.
func advise(t workshop.Try, ledger gate.Ledger, spent bool) string {
	goOn := fmt.Sprintf("airlock_try with parent %q", t.ID)
	needed := ledger.WinsNeeded(t.Losses)
	switch {
	case t.ID == t.Live:
		return "it is the live version already. Change what the source does."
	case t.Version != "":
		return fmt.Sprintf("it was proposed already, as %s: see airlock_follow.", t.Version)
	case t.Score < t.ParentScore:
		return fmt.Sprintf("it is worse than its parent. Mend that by %s, or go back to parent %q.", goOn, t.Parent)
	case spent && t.Verdict.Route != gate.RouteFaster && t.Verdict.Route != gate.RouteEquivalent:
		return "stop, and tell the user. " + splitSpent
	case !t.Verdict.Worth:
		return fmt.Sprintf("do not propose it, since the gate would refuse it. Go on by %s.", goOn)
	case t.Verdict.Route == gate.RouteFaster || t.Verdict.Route == gate.RouteEquivalent:
		return fmt.Sprintf("it is ready for airlock_propose, and needs no hidden attempt. Or go on by %s.", goOn)
	case 2*t.Wins < 3*needed: // a source fits the cases that its author saw better than others
		return fmt.Sprintf("do not propose it yet. If it loses %d hidden cases too, it must win %d of them, and gains shrink on unseen cases: aim for %d here. Go on by %s. "+
			"Only if you can gain no more is it worth the risk.", t.Losses, needed, (3*needed+1)/2, goOn)
	case t.Score == 1:
		return "it is ready, and no dev failure is left: airlock_propose it."
	}
	return fmt.Sprintf("it is ready: if it loses %d hidden cases too, it must win only %d of them. But hidden attempts are scarce: "+
		"while general rules still raise the score, go on by %s. Then airlock_propose your best try, once.", t.Losses, needed, goOn)
}
