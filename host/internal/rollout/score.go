package rollout

import (
	"context"
	"errors"

	"github.com/airlock/airlock/host/internal/config"
)

// Score grades a file of outputs that were made elsewhere, with t's scorers.
func (r Rollout) Score(ctx context.Context, t *config.Tool, file string, opts EvalOptions) (*Evaluation, error) {
	return nil, errors.ErrUnsupported
}
