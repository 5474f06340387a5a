package improve

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/airlock/airlock/host/internal/model"
)

func TestThePurseWritesBeforeARequestAndWaitsForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var written model.Usage
		p := &purse{limit: model.Usage{Tokens: 100, Cost: 1}, write: func(_ context.Context, u model.Usage) error {
			written = u
			return nil
		}}
		settle, _ := p.Reserve(t.Context(), model.Usage{Tokens: 60})
		go func() { _, _ = p.Reserve(t.Context(), model.Usage{Tokens: 70}) }()
		if synctest.Wait(); written.Tokens != 60 {
			t.Fatalf("%d tokens are written while the second request should wait", written.Tokens)
		}
		settle(model.Usage{Tokens: 10})
		if synctest.Wait(); written.Tokens != 80 || p.refused().stop != "" {
			t.Errorf("%d tokens are written, and the refusal is %v", written.Tokens, p.refused())
		}
	})
}

func TestThePurseRefuses(t *testing.T) {
	for want, most := range map[string]model.Usage{StopTokens: {Tokens: 41}, StopCost: {Cost: 0.6}} {
		p := &purse{limit: model.Usage{Tokens: 100, Cost: 1}, spent: model.Usage{Tokens: 10}}
		p.withhold(model.Usage{Tokens: 1000, Cost: 1000}) // of which it keeps half the limit
		if _, err := p.Reserve(t.Context(), most); !errors.Is(err, model.ErrBudget) || p.refused().stop != want {
			t.Errorf("%v: got %v and %v, want %s", most, err, p.refused(), want)
		}
	}
}

func TestARequestThatCannotBeWrittenDownIsNotSent(t *testing.T) {
	full := errors.New("the disk is full")
	p := &purse{limit: model.Usage{Tokens: 100}, write: func(context.Context, model.Usage) error { return full }}
	if _, err := p.Reserve(t.Context(), model.Usage{Tokens: 1}); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
