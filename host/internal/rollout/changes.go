package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/store"
)

// Changes returns what the log says has changed in a tool's scorers, thresholds, corpus
// and grants from a time on, oldest first. It first calls NoteChanges.
func (r Rollout) Changes(ctx context.Context, tool string, since time.Time) ([]store.Entry, error) {
	if err := r.NoteChanges(ctx, tool); err != nil {
		return nil, err
	}
	return store.Get(ctx, r.Project.Store, func(tx *store.Tx) ([]store.Entry, error) { return tx.Changes(tool, since) })
}

// NoteChanges logs, in words, how the scorers, thresholds, corpus and grants of the tools
// named, or else of all, differ from when they were last seen. The first sight of a tool
// logs nothing. A corpus is read only if its file has changed. What cannot be read is
// taken to be as it was: whatever needs it tells of that.
func (r Rollout) NoteChanges(ctx context.Context, tools ...string) error {
	cfg, err := r.configNow()
	if err != nil {
		return nil //nolint:nilerr // as above
	}
	if tools == nil {
		tools = cfg.Names()
	}
	var errs []error
	for _, name := range tools {
		if t := cfg.Tools[name]; t != nil {
			errs = append(errs, r.noteChanges(ctx, t, nil))
		}
	}
	return errors.Join(errs...)
}

// noteChangesOn is NoteChanges for a tool whose corpus has been read.
func (r Rollout) noteChangesOn(ctx context.Context, g *grounds) error {
	return r.noteChanges(ctx, g.tool, g.corpus)
}

// noteChanges reads the corpus if cases is nil. It writes nothing unless something differs.
func (r Rollout) noteChanges(ctx context.Context, t *config.Tool, cases *corpus.Corpus) error {
	if r.Project.Scratch() {
		return nil
	}
	old, err := store.Get(ctx, r.Project.Store, func(tx *store.Tx) (store.Setup, error) { return lastSetup(tx, t.Name) })
	if err != nil {
		return err
	}
	now := old
	changes, err := r.seeSettings(t, &now)
	if err != nil {
		return err
	}
	change, err := r.seeCorpus(t, cases, &now)
	if err != nil || now == old {
		return err
	}
	if old.Settings == "" {
		changes = nil
	} else if change != "" {
		changes = append(changes, "corpus: "+change)
	}
	return r.Project.Store.Update(ctx, func(tx *store.Tx) error {
		if latest, err := lastSetup(tx, t.Name); err != nil || latest != old {
			return err // another process has seen it too
		}
		return tx.SetSetup(t.Name, now, changes, r.now())
	})
}

// lastSetup is zero for a tool that has not been seen.
func lastSetup(tx *store.Tx, tool string) (store.Setup, error) {
	s, err := tx.Setup(tool)
	if errors.Is(err, store.ErrNotFound) {
		return s, nil
	}
	return s, err
}

// seeSettings brings a setup's settings up to date, and words what has changed.
func (r Rollout) seeSettings(t *config.Tool, s *store.Setup) ([]string, error) {
	var before settings
	_ = json.Unmarshal([]byte(s.Settings), &before) // there are none at first sight
	after := r.settingsOf(t)
	after.keepUnread(before)
	data, err := json.Marshal(after)
	s.Settings = string(data)
	return after.changesFrom(before), err
}

// seeCorpus is seeSettings for the corpus.
func (r Rollout) seeCorpus(t *config.Tool, cases *corpus.Corpus, s *store.Setup) (change string, err error) {
	if cases == nil {
		if cases = r.readIfSaved(t, s); cases == nil {
			return "", nil
		}
	} else if cases.Hash != s.Corpus {
		s.Stamp = "" // nobody knows what the file was like when they were read
	}
	if cases.Hash == s.Corpus {
		return "", nil
	}
	var before []byte
	if s.Cases != "" {
		before, err = r.Project.Store.Blob(s.Cases)
	}
	after := caseKeys(cases.Cases)
	if change = corpusChange(before, after); err != nil {
		change = "changed" // a damaged record of how it was must not stand in the way
	}
	s.Corpus = cases.Hash
	s.Cases, err = r.Project.Store.Put(after)
	return change, err
}

// readIfSaved returns a tool's corpus and sets the stamp, unless its file has that stamp
// already, or cannot be read.
func (r Rollout) readIfSaved(t *config.Tool, s *store.Setup) *corpus.Corpus {
	if t.Corpus == "" {
		s.Stamp = ""
		return &corpus.Corpus{}
	}
	info, err := os.Stat(t.Corpus)
	if err != nil {
		return nil
	}
	stamp := fmt.Sprint(t.Corpus, " ", info.Size(), " ", info.ModTime().UnixNano())
	if stamp == s.Stamp {
		return nil
	}
	cases, err := r.Project.Cases(r.Project.WithSchemas(t), t.Corpus)
	if err != nil {
		return nil
	}
	s.Stamp = stamp
	return cases
}
