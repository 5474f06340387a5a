package main

import (
	"context"
	"path/filepath"
	"sync"
)

// A rewrite is a folder of rewrites/, and what the gate should make of it.
type rewrite struct{ name, about, state, reason string }

var rewrites = []rewrite{
	{"regression", "reads fewer layouts", "rejected", "mean_fell"},
	{"memorise", "knows the dev cases by heart", "rejected", "quotes_inputs"},
	{"rename", "renames the parameter", "rejected", "breaking_change"},
	{"spin", "never returns", "rejected", "timeouts"},
	{"peek", "tries to read the corpus", "rejected", "new_denial"},
	{"better", "reads three languages", "shadow", "hidden_passed"},
}

// atOnce is how many proposals run together: one compiles while one is judged.
const atOnce = 2

// proposeAll proposes every rewrite, shows the verdicts in order, and returns the
// ID of the last.
func (s *story) proposeAll(ctx context.Context) (id string, err error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	verdicts := make([]func() (verdict, error), len(rewrites))
	for i, r := range rewrites {
		verdicts[i] = sync.OnceValues(func() (v verdict, err error) {
			err = s.airlock.ask(ctx, &v, "propose", toolName, filepath.Join("rewrites", r.name))
			return v, err
		})
	}
	for i, r := range rewrites {
		for _, ahead := range verdicts[i:min(i+atOnce, len(verdicts))] {
			running.Go(func() { _, _ = ahead() }) // its turn will come
		}
		s.say("\n%-46s # %s", "$ airlock propose "+toolName+" rewrites/"+r.name, r.about)
		v, err := verdicts[i]()
		if err != nil {
			return "", err
		}
		s.show(v)
		if err := v.check(r.state, r.reason); err != nil {
			return "", err
		}
		id = v.ID
	}
	return id, nil
}
