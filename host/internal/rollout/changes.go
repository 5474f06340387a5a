package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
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
// logs only its grants. A corpus is read only if its file has changed. What cannot be read is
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
			errs = append(errs, r.noteChanges(ctx, t, func(s *store.Setup) (string, error) { return r.seeCorpusFile(t, s) }))
		}
	}
	return errors.Join(errs...)
}

// noteGrounds is NoteChanges for a tool whose corpus has been read.
func (r Rollout) noteGrounds(ctx context.Context, g *grounds) error {
	return r.noteChanges(ctx, g.tool, func(s *store.Setup) (string, error) { return r.seeCorpus(g.corpus, s) })
}

// noteSettings is NoteChanges for a move that must not wait for a corpus, or fail for it.
func (r Rollout) noteSettings(ctx context.Context, tool string) {
	if t, err := r.Project.Current(tool); err == nil {
		_ = r.noteChanges(ctx, t, func(*store.Setup) (string, error) { return "", nil }) // the next operation tries again
	}
}

// fewCases can be told apart, at about 10 µs each, without slowing an evaluation.
const fewCases = 2000

// noteChangesOn is noteGrounds for an evaluation. It leaves the changes of a large corpus
// to the next operation, and of one that is new keeps only the hash.
func (r Rollout) noteChangesOn(ctx context.Context, g *grounds) error {
	if len(g.corpus.Cases) <= fewCases {
		return r.noteGrounds(ctx, g)
	}
	return r.noteChanges(ctx, g.tool, func(s *store.Setup) (string, error) {
		if s.Cases == "" {
			s.Corpus = cmp.Or(s.Corpus, g.corpus.Hash)
		}
		return "", nil
	})
}

// noteChanges writes nothing unless something differs.
func (r Rollout) noteChanges(ctx context.Context, t *config.Tool, seeCorpus func(*store.Setup) (string, error)) error {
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
	change, err := seeCorpus(&now)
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
		if grants := r.Grants(t.Allow); old.Settings == "" && len(grants) > 0 {
			act := store.Act{Time: r.now(), Actor: store.OriginOperator, Action: "grant", Reason: "first seen with " + strings.Join(grants, ", ")}
			if err := tx.Note(t.Name, act); err != nil {
				return err
			}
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

// seeCorpus is seeSettings for the corpus, which is empty for a tool that has none.
func (r Rollout) seeCorpus(c *corpus.Corpus, s *store.Setup) (change string, err error) {
	same, unseen := c.Hash == s.Corpus, s.Corpus == "" && s.Cases == ""
	if same && s.Cases != "" {
		return "", nil
	}
	after := caseKeys(c.Cases)
	if !same && !unseen {
		change = "changed" // is all that can be said without the keys that it had
		if before, err := r.Project.Store.Blob(s.Cases); err == nil {
			change = cmp.Or(corpusChange(before, after), change)
		}
	}
	s.Corpus, s.Stamp = c.Hash, ""
	s.Cases, err = r.Project.Store.Put(after)
	return change, err
}

// seeCorpusFile is seeCorpus, unless the file is as it was or cannot be read.
func (r Rollout) seeCorpusFile(t *config.Tool, s *store.Setup) (change string, err error) {
	if t.Corpus == "" {
		return r.seeCorpus(&corpus.Corpus{}, s)
	}
	stamp := stampOf(t.Corpus)
	if stamp == s.Stamp {
		return "", nil
	}
	if c, unreadable := r.Project.Cases(r.Project.WithSchemas(t), t.Corpus); unreadable == nil {
		change, err = r.seeCorpus(c, s)
		s.Stamp = stamp
	}
	return change, err
}

// stampOf changes when a file is saved. It is empty if there is no such file.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
}
