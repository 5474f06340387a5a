package serve

import (
	"context"
	"errors"

	"github.com/airlock/airlock/host/internal/budget"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/notify"
)

// notifier delivers to the hooks and to git.
type notifier struct {
	*notify.Courier
	dev bool // its store is thrown away, and nothing in it is news
}

func (n *notifier) start(s *Server) {
	n.Courier, n.dev = notify.NewCourier(s.rollout.Project.Store, s.log), s.dev
}

func (n *notifier) follow(_ context.Context, cfg *config.Project) {
	if !n.dev {
		n.Follow(cfg)
	}
}

func (n *notifier) stop() error {
	n.Close()
	return nil
}

// afterCall takes what came of admitting a call under these rules, once the call is over.
func (n *notifier) afterCall(tool string, rules []budget.Rule, pass *budget.Pass, err error) {
	refusal, _ := errors.AsType[*budget.Refusal](err)
	if pass != nil {
		refusal = pass.Refused()
	}
	if refusal != nil {
		n.Spent(tool, rules, refusal)
	}
}
