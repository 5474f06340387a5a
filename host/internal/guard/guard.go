// Package guard judges a live result before it leaves the server: by the tool's
// guards, by its critics, and by its size.
package guard

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// CodeBlocked is the error of a call whose result a guard kept from the client.
const CodeBlocked = host.Code(tool.Blocked)

// Set is a tool's guards, loaded. It is safe for concurrent use.
type Set []guard

type guard struct {
	config.Guard
	scorer eval.Scorer
}

// An Objection is what one guard or critic has against a result.
type Objection struct {
	// By is "guard NAME" or "critic NAME".
	By string
	// Reason may quote the result, so it is never for the client.
	Reason string
	// Block is the client's error, or nil if the result is only flagged.
	Block *host.Error
}

func (o Objection) String() string { return o.By + ": " + store.Excerpt(o.Reason) }

// Objections end with the one that blocks, if any does.
type Objections []Objection

// Block returns the client's error, or nil if the result may leave.
func (all Objections) Block() *host.Error {
	if len(all) == 0 {
		return nil
	}
	return all[len(all)-1].Block
}

// Load loads a tool's guards. They stay loaded until the project closes.
func Load(ctx context.Context, p *project.Project, t *config.Tool) (Set, error) {
	entries := make([]config.Scorer, len(t.Guards))
	for i, g := range t.Guards {
		entries[i] = g.Scorer
	}
	scorers, err := p.Judges(ctx, t, entries)
	if err != nil {
		return nil, err
	}
	set := make(Set, len(scorers))
	for i, scorer := range scorers {
		set[i] = guard{t.Guards[i], scorer}
	}
	return set, nil
}

// Result has the guards judge a result, in order, until one blocks it. A guard that
// cannot judge it, for whatever reason, blocks it.
func (s Set) Result(ctx context.Context, args, value json.RawMessage) Objections {
	return s.judge(ctx, args, func(g *guard) []json.RawMessage {
		if g.Negate && g.Covers == config.CoversAll {
			return []json.RawMessage{value, hidden(value)}
		}
		return []json.RawMessage{value}
	})
}

// Rest is Result for the text that a client would get of an outcome beside its
// Value, such as an error. Only guards that cover all read it.
func (s Set) Rest(ctx context.Context, args json.RawMessage, o tool.Outcome) Objections {
	text := rest(o)
	return s.judge(ctx, args, func(g *guard) []json.RawMessage {
		if g.Covers != config.CoversAll {
			return nil
		}
		return []json.RawMessage{text}
	})
}

func (s Set) judge(ctx context.Context, args json.RawMessage, outputs func(*guard) []json.RawMessage) (all Objections) {
	ctx = abi.Deeper(ctx) // the tool's call waits for them, and holds its memory meanwhile
	for i := range s {
		for _, output := range outputs(&s[i]) {
			if o, objects := s[i].judge(ctx, args, output); objects {
				all = append(all, o)
				break
			}
		}
		if all.Block() != nil {
			break
		}
	}
	return all
}

// judge passes a nil output. So does a guard that forbids something, an empty one.
func (g *guard) judge(ctx context.Context, args, output json.RawMessage) (_ Objection, objects bool) {
	outcome := tool.Outcome{Status: tool.OK, Value: output}
	if output == nil || g.Negate && !g.scorer.Finds(outcome) {
		return Objection{}, false
	}
	result, err := eval.One(ctx, []eval.Scorer{g.scorer}, args, outcome)
	if err != nil {
		return g.blocking("failed, and so blocked the result", err.Error()), true
	}
	score := result.Scores[0]
	reason := score.Reason
	if reason == "" {
		reason = fmt.Sprintf("it scored %.3g", score.Score)
	}
	switch {
	case score.Error != nil:
		return g.blocking("failed, and so blocked the result", fmt.Sprintf("%s: %s", score.Error.Code, score.Error.Message)), true
	case g.passes(score):
		return Objection{}, false
	case g.Action == config.Flag:
		return Objection{By: "guard " + g.Name, Reason: reason}, true
	}
	return g.blocking("blocked the result", reason), true
}

func (g *guard) passes(score eval.Score) bool {
	if g.MinScore != nil {
		return score.Score >= *g.MinScore
	}
	return score.Passed()
}

func (g *guard) blocking(what, reason string) Objection {
	return Objection{"guard " + g.Name, reason, &host.Error{Code: CodeBlocked, Message: fmt.Sprintf("the guard %q %s", g.Name, what)}}
}
