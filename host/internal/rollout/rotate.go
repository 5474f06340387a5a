package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

// Rotated is the result of Rotate.
type Rotated struct {
	Tool  string `json:"tool"`
	Moved int    `json:"moved"` // cases, from hidden to dev
	// HiddenGroups are left, of which the next candidate must win WinsNeeded.
	HiddenGroups int `json:"hidden_groups"`
	WinsNeeded   int `json:"wins_needed"`
	// Stale are the waiting candidates, which will be judged again before they go live.
	Stale []string `json:"stale"`
}

// Rotate makes the hidden groups that attempts have used dev for good, and starts a new
// ledger on the rest. It refuses if those are too few for any candidate to pass. The
// corpus file stays as it is.
func (r Rollout) Rotate(ctx context.Context, name string) (Rotated, error) {
	t, err := r.Project.Current(name)
	if err != nil {
		return Rotated{}, err
	} else if t.Corpus == "" {
		return Rotated{}, fmt.Errorf("%s has no corpus to rotate: set tools.%[1]s.corpus in %s", name, config.FileName)
	}
	r.progress("waiting for the gate", 0, 0)
	unlock, err := r.Project.Store.Lock(ctx, name)
	if err != nil {
		return Rotated{}, err
	}
	defer unlock()
	used, err := r.usedGroups(ctx, name)
	if err != nil {
		return Rotated{}, err
	}
	g, err := r.ownGrounds(t)
	if err != nil {
		return Rotated{}, err
	}
	done := Rotated{Tool: name, WinsNeeded: gate.Ledger{}.WinsNeeded(0), Stale: []string{}}
	done.Moved, done.HiddenGroups = markLinked(used, g.corpus.Only(corpus.Hidden))
	if short := done.WinsNeeded - done.HiddenGroups; short > 0 {
		return Rotated{}, fmt.Errorf("nothing was rotated: a pass on a new ledger takes %d hidden groups that no attempt has used, and %s has %d; "+
			`add at least %s with "split": "hidden", or about %d without, and rotate before the next proposal`,
			done.WinsNeeded, name, done.HiddenGroups, term.Count(short, "new case"), 2*short)
	}
	ended := []store.Hash{}
	if done.Moved > 0 {
		ended = g.hiddenGroups()
	}
	groups, err := r.Project.Store.PutJSON(ended)
	if err != nil {
		return Rotated{}, err
	}
	err = r.Project.Store.Update(ctx, func(tx *store.Tx) error {
		versions, versionsErr := tx.Versions(name)
		for _, v := range versions {
			if v.State.Waiting() && !v.Removed() && done.Moved > 0 {
				done.Stale = append(done.Stale, v.ID)
			}
		}
		live, err := tx.Live(name)
		why := fmt.Sprintf("a new ledger on %s; %s moved to dev", term.Count(done.HiddenGroups, "unused hidden group"), term.Count(done.Moved, "case"))
		return cmp.Or(versionsErr, err, tx.MakeDev(name, slices.Collect(maps.Keys(used))), tx.Rotate(live, groups, r.act("rotate", gate.Reason{Message: why})))
	})
	return done, err
}

// usedGroups returns those of the attempts on the present ledger. Earlier ones are dev already.
func (r Rollout) usedGroups(ctx context.Context, name string) (map[store.Hash]bool, error) {
	attempts, err := store.Get(ctx, r.Project.Store, func(tx *store.Tx) ([]store.Attempt, error) { return tx.Attempts(name) })
	if err != nil {
		return nil, err
	} else if len(attempts) == 0 || attempts[len(attempts)-1].Rotation() {
		return nil, fmt.Errorf("nothing was rotated: no attempt has used the hidden split of %s, so its ledger is new", name)
	}
	used := map[store.Hash]bool{}
	for i := len(attempts) - 1; i >= 0 && !attempts[i].Rotation(); i-- {
		var groups []store.Hash
		if err := r.Project.Store.BlobJSON(attempts[i].Groups, &groups); err != nil {
			return nil, err
		}
		for _, group := range groups {
			used[group] = true
		}
	}
	return used, nil
}

// markLinked adds to the used marks those of every hidden case that they reach, by its group
// or its input. It returns how many cases that is, and how many groups are left.
func markLinked(used map[store.Hash]bool, hidden []corpus.Case) (reached, groupsLeft int) {
	left := slices.Clone(hidden)
	for before := -1; before != len(left); {
		before = len(left)
		left = slices.DeleteFunc(left, func(c corpus.Case) bool {
			marks := project.MarksOf([]corpus.Case{c})
			if !slices.ContainsFunc(marks, func(mark store.Hash) bool { return used[mark] }) {
				return false
			}
			for _, mark := range marks {
				used[mark] = true
			}
			return true
		})
	}
	groups := map[string]bool{}
	for i := range left {
		groups[left[i].Group] = true
	}
	return len(hidden) - len(left), len(groups)
}
