package workshop_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/shadow/projecttest"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/workshop"
	"github.com/airlock/airlock/host/internal/workshop/workshoptest"
)

func TestMain(m *testing.M) { workshoptest.Main(m) }

const name = workshoptest.Tool

func must[T any](value T, err error) T {
	if err != nil {
		panic(workshop.Cause(err))
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprintf("%+v", got); !strings.Contains(text, want) {
		t.Errorf("%s\nlacks %q", text, want)
	}
}

// shop is a project, and its workshop.
type shop struct {
	*workshoptest.Project
	w workshop.Workshop
	t *testing.T
}

func newShop(t *testing.T, opts workshoptest.Options) shop {
	p := workshoptest.New(t, opts)
	return shop{p, p.Workshop(), t}
}

func (s shop) try(text string, c workshop.Change) workshop.Try {
	c.Files = workshoptest.Files(text)
	return must(s.w.Try(s.t.Context(), name, c))
}

func (s shop) propose(try string) workshop.Standing {
	return must(s.w.Propose(s.t.Context(), name, try, rollout.Provenance{}))
}

func TestATryIsScoredAndGoesThroughTheGate(t *testing.T) {
	s := newShop(t, workshoptest.Options{Workers: true})
	good := s.try(workshoptest.Good, workshop.Change{Note: "titles", Run: "i1"})
	equal(t, "try", []any{good.ID, good.Parent, good.Outcome, good.Wins, good.Losses, good.Verdict.Worth}, []any{"t1", "v1", workshop.Scored, 10, 0, true})
	equal(t, "scores", fmt.Sprintf("%.2f %.2f %.2f", good.Score, good.ParentScore, good.LiveScore), "0.50 0.25 0.25")
	ledger, _, err := s.w.Ledger(t.Context(), name)
	equal(t, "the ledger after a try", must(ledger, err), gate.Ledger{})

	path := filepath.Join(t.TempDir(), workshoptest.File)
	projecttest.Check(workshoptest.Files(workshoptest.Good).WriteTo(path))
	again := must(s.Eval(t.Context(), name, rollout.EvalOptions{Source: path, Split: "dev"}))
	equal(t, "cases that need not be paid for again", again.Cached, 40)

	equal(t, "state", s.propose(good.ID).State, gate.Live)
	listed := must(s.w.Tries(t.Context(), name, workshop.TryQuery{}))
	equal(t, "listed", []any{len(listed), listed[0].Version, listed[0].State, listed[0].Verdict.Worth}, []any{1, "v2", gate.Live, false})
	v := must(store.Get(t.Context(), s.Project.Project.Store, func(tx *store.Tx) (store.Version, error) { return tx.Version("v2") }))
	equal(t, "provenance", []any{v.Origin, v.Provenance}, []any{"model", rollout.Provenance{Run: "i1", Try: "t1", Note: "titles"}})
}
