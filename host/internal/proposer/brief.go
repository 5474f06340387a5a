package proposer

import (
	"context"
	"errors"
	"time"

	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/workshop"
)

// ModelOptions are the settings of a model proposer.
type ModelOptions struct{ BriefTokens int }

// Command is a program that proposes.
type Command struct {
	Args, Env, Read, Write []string
	Timeout                time.Duration
	BriefTokens            int
	Project                string
	Hidden                 []string
}

type soon struct{}

func (soon) Begin(context.Context, Request) (Session, error) { return nil, errors.New("not built yet") }

// NewModel returns a proposer that asks a model.
func NewModel(workshop.Workshop, *model.Client, ModelOptions) Proposer { return soon{} }

// NewCommand returns a proposer that runs a command.
func NewCommand(workshop.Workshop, Command) Proposer { return soon{} }

// Brief returns what a model is shown.
func Brief(context.Context, workshop.Workshop, Request, int) (string, error) { return "", nil }
