package rollout

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/compare"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/tool"
)

// Comparer returns one with the tool's label-free scorers. The caller sets its
// Again, Account and Record.
//
// Scorers that cannot be loaded fail on every call, which a person is then shown:
// that must neither stop the comparing nor pass unseen.
func (r Rollout) Comparer(ctx context.Context, t *config.Tool, candidate *tool.Tool) *compare.Comparer {
	c := &compare.Comparer{Tool: t, Candidate: candidate, Private: r.Project.Private}
	entries := project.LabelFree(t)
	if len(entries) == 0 {
		return c
	}
	scorers, unusable := r.Project.Judges(ctx, t, entries)
	c.Score = func(ctx context.Context, args []byte, o tool.Outcome) (float64, error) {
		if unusable != nil {
			return 0, unusable
		}
		result, err := eval.One(ctx, scorers, args, o)
		for _, s := range result.Scores {
			if err == nil && s.Error != nil {
				err = fmt.Errorf("%s: %w", s.Scorer, s.Error)
			}
		}
		return result.Score, err
	}
	return c
}
