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
	p.examples(ctx, w, t)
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
	p.fact("lost", strings.Join(t.Lost, ", "))
	if !t.Verdict.Worth {
		p.reasons("gate", t.Verdict.Reasons)
	}
}

// examples shows cases that the try lost, or else some that it still fails. They
// are an extra, so a try's result does not fail for want of them.
func (p *page) examples(ctx context.Context, w workshop.Workshop, t workshop.Try) {
	found, err := w.Cases(ctx, t.Tool, t.ID, workshop.CaseQuery{IDs: t.Lost[:min(len(t.Lost), casesAfterTry)], Limit: casesAfterTry})
	if err != nil || len(found.Cases) == 0 {
		return
	}
	p.weaknesses(found)
	which := "Some of them"
	if len(t.Lost) > 0 {
		which = "Some that it lost"
	}
	p.line("It fails %d of %d dev cases (airlock_cases with ref %q has them all). %s:", found.Failed, found.Total, t.ID, which)
	p.cases(found.Cases)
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
		return fmt.Sprintf("do not propose it yet. With %d losses, the hidden test needs %d wins, and gains shrink on unseen cases: aim for %d here. Go on by %s. "+
			"Only if you can gain no more is it worth the risk.", t.Losses, needed, (3*needed+1)/2, goOn)
	case t.Score == 1:
		return "it is ready, and no dev failure is left: airlock_propose it."
	}
	return fmt.Sprintf("it is ready (with %d losses, the hidden test needs %d wins). But hidden attempts are scarce: "+
		"while general rules still raise the score, go on by %s. Then airlock_propose your best try, once.", t.Losses, needed, goOn)
}
