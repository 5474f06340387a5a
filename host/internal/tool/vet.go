package tool

import (
	"context"
	"errors"

	"github.com/airlock/airlock/host"
)

// A Vet judges all that a client would get of a call that has succeeded, before the
// call's state is saved. Its objection makes the call Blocked.
type Vet func(Outcome) *host.Error

type vetKey struct{}

// WithVet returns a context whose call is vetted, after the options' Check. The calls
// that its plugin makes are not.
func WithVet(ctx context.Context, vet Vet) context.Context {
	return context.WithValue(ctx, vetKey{}, vet)
}

// takeVet returns the context's Vet, which may be nil, and a context without it.
func takeVet(ctx context.Context) (context.Context, Vet) {
	vet, _ := ctx.Value(vetKey{}).(Vet)
	if vet != nil {
		ctx = WithVet(ctx, nil)
	}
	return ctx, vet
}

// submit shows an accepted result to the caller's check and vet. Either may be nil.
func (o *Outcome) submit(check func([]byte) error, vet Vet) error {
	var objection *host.Error
	if check != nil {
		if err := check(o.Value); err != nil && !errors.As(err, &objection) {
			return err
		}
	}
	if objection == nil && vet != nil {
		objection = vet(*o)
	}
	if objection == nil {
		return nil
	}
	*o = Outcome{Status: Blocked, Error: objection, Result: o.Result}
	return errRefused
}
