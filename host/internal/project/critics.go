package project

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/eval"
)

// Panel loads a tool's critics. They stay loaded until the project closes.
func (p *Project) Panel(ctx context.Context, t *config.Tool) (*eval.Panel, error) {
	if len(t.Critics) == 0 {
		return nil, fmt.Errorf(`%s has no critics: add "critics: [rules]", or another, to its entry in %s`, t.Name, config.FileName)
	}
	judges, err := p.readJudges(criticRole, t.Critics, t)
	if err != nil {
		return nil, err
	}
	loaded, err := p.loadJudges(ctx, judges, t.Corpus)
	if err != nil {
		return nil, err
	}
	panel := &eval.Panel{Schema: Checkable(t.Contract).OutputSchema, MinConfidence: t.MinConfidence}
	for i, c := range t.Critics {
		panel.Critics = append(panel.Critics, critic.Critic{Name: c.Name, Plugin: loaded[i].Plugin, Export: loaded[i].export, Config: c.Config})
	}
	return panel, nil
}
