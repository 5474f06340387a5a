package workshop_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/model/modeltest"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/shadow/projecttest"
	"github.com/airlock/airlock/host/internal/source"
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

func TestFaultsOfTheSourceAreInTheTry(t *testing.T) {
	s := newShop(t, workshoptest.Options{})
	files := workshoptest.Files
	for want, c := range map[string]workshop.Change{
		"name.ts:4:9: ":                {Files: files(workshoptest.Broken)},
		"name.ts:4:23: The \"typeof\"": {Files: files(workshoptest.Sloppy)},
		"at the top":                   {Files: files(`throw new Error("at the top"); export default () => 1`)},
		"not a portable file name":     {Files: source.Files{"../name.ts": []byte(workshoptest.Good)}},
		"over the limit of 2 MiB":      {Files: files(strings.Repeat(" ", source.MaxSize+1))},
		"no .go, .js or .ts file":      {},
		"contract.yaml:1":              {Files: files(workshoptest.Good), Contract: []byte("input_schema: cases.jsonl")},
	} {
		try := must(s.w.Try(t.Context(), name, c))
		equal(t, want, try.Outcome, workshop.Unbuilt)
		contains(t, try.Problem, want)
		_, err := s.w.Propose(t.Context(), name, try.ID, rollout.Provenance{})
		contains(t, err, "did not build")
		if read, err := s.w.Read(t.Context(), name, try.ID); err == nil && read.Files.Check() != nil {
			t.Errorf("files that break the rules were kept: %v", read.Files.Names())
		}
	}

	broken := s.try(workshoptest.Broken, workshop.Change{})
	equal(t, "the same fault again is a repeat", broken.Repeat, true)
	contains(t, s.try("\n"+workshoptest.Broken, workshop.Change{}).Problem, "name.ts:5:9: ")
	mended := s.try(workshoptest.Good, workshop.Change{Parent: broken.ID})
	equal(t, "a child of an unbuilt try", []any{mended.Outcome, mended.ParentScore}, []any{workshop.Scored, mended.LiveScore})
}

func TestTheLiveVersionsOwnFindingsAreExcused(t *testing.T) {
	s := newShop(t, workshoptest.Options{Cases: 16})
	s.Write(workshoptest.File, workshoptest.Sloppy)
	line := "  if (typeof text === \"strnig\") return {};\n"
	once := strings.Replace(workshoptest.Good, "  [name", line+"  [name", 1)
	equal(t, "the old finding", s.try(once, workshop.Change{}).Outcome, workshop.Scored)
	equal(t, "one more", s.try(strings.Replace(once, line, line+line, 1), workshop.Change{}).Outcome, workshop.Unbuilt)
}

func TestTheCascade(t *testing.T) {
	s := newShop(t, workshoptest.Options{})
	bad := s.try(workshoptest.Bad, workshop.Change{})
	equal(t, "no gain", bad.Outcome, workshop.Cut)
	seen := must(s.w.Cases(t.Context(), name, bad.ID, workshop.CaseQuery{}))
	equal(t, "cases run", []any{seen.Partial, seen.Total}, []any{true, 30})
	equal(t, "scores", len(must(s.w.Scores(t.Context(), name, bad.ID))[bad.ID]), 0)
	equal(t, "again", s.try(workshoptest.Bad, workshop.Change{}).Repeat, true)

	full := s.try(workshoptest.Bad, workshop.Change{Full: true})
	equal(t, "in full", []any{full.Repeat, full.Outcome, full.Losses, full.Verdict.Worth}, []any{false, workshop.Scored, 10, false})
	contains(t, s.try(workshoptest.Lopsided, workshop.Change{}).Verdict, `the mean of tag "plain" fell`)

	one := strings.Replace(workshoptest.Weak, "  [name", `  if (words[2] === "Byronhe") name.title = words.shift()!;`+"\n  [name", 1)
	equal(t, "a gain on one case", s.try(one, workshop.Change{}).Wins, 1)
	equal(t, "better than live, but not than its parent", s.try(workshoptest.Other, workshop.Change{Parent: s.try(workshoptest.Better, workshop.Change{}).ID}).Outcome, workshop.Cut)
}

func TestTheCascadeForSpeed(t *testing.T) {
	s := newShop(t, workshoptest.Options{})
	speed := workshop.Change{Goal: workshop.GoalSpeed}
	contains(t, s.try(workshoptest.Bad, speed).Problem, "does not give the live version's output")
	contains(t, s.try(strings.Replace(workshoptest.Weak, "300", "600", 1), speed).Problem, "against the parent's")

	equal(t, "for score", s.try(workshoptest.Fast, workshop.Change{}).Outcome, workshop.Cut)
	fast := s.try(workshoptest.Fast, speed)
	equal(t, "for speed", []any{fast.Repeat, fast.SameOutputs, fast.Fuel < fast.LiveFuel/2, fast.Verdict.Worth, fast.Verdict.Route},
		[]any{false, true, true, true, gate.RouteFaster})
}

// withModel grants the tool a scripted model, which is down while the flag is set.
func withModel(t *testing.T, down func(modeltest.Request) bool) (workshoptest.Options, *modeltest.Server) {
	server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if down(r) {
			return modeltest.Reply{Status: http.StatusUnauthorized, Text: "the server's own words"}
		}
		return modeltest.Reply{Text: "scripted"}
	})
	return workshoptest.Options{
		Keys: map[string]string{"allow": "{models: [m]}"},
		Top:  "models: {m: {api: openai, url: " + server.URL + ", model: any}}",
	}, server
}

// asking makes a source ask the model about each input.
func asking(text string) string {
	return strings.Replace(text, "string }) => {", "string }, host: any) => {\n  host.complete(text);", 1)
}

func TestADearToolIsCutAfterAFewCases(t *testing.T) {
	opts, server := withModel(t, func(modeltest.Request) bool { return false })
	s := newShop(t, opts)
	try := s.try(asking(workshoptest.Weak), workshop.Change{})
	equal(t, "try", []any{try.Outcome, len(server.Requests()), try.Spent.Tokens}, []any{workshop.Cut, 8, int64(8 * 110)})
	seen := must(s.w.Cases(t.Context(), name, try.ID, workshop.CaseQuery{}))
	equal(t, "kinds among them", len(seen.Tags), 3)
}

func TestAnInconclusiveTryIsNotRemembered(t *testing.T) {
	var down atomic.Bool
	down.Store(true)
	opts, _ := withModel(t, func(modeltest.Request) bool { return down.Load() })
	s := newShop(t, opts)
	first := s.try(asking(workshoptest.Good), workshop.Change{})
	equal(t, "outcome", first.Outcome, workshop.Inconclusive)
	seen := must(s.w.Cases(t.Context(), name, first.ID, workshop.CaseQuery{All: true}))
	lacks(t, []any{first, seen}, "own words", "127.0.0.1")
	contains(t, must(s.ShowTry(t.Context(), name, first.ID)).Fault, "own words")

	down.Store(false)
	second := s.try(asking(workshoptest.Good), workshop.Change{})
	equal(t, "once the model is back", []any{second.Repeat, second.Outcome}, []any{false, workshop.Scored})
}

func TestAChildInheritsContractAndTaint(t *testing.T) {
	s := newShop(t, workshoptest.Options{})
	parent := s.try(workshoptest.Good, workshop.Change{Contract: []byte("description: Split a name"), Unconfined: true})
	child := s.try(workshoptest.Better, workshop.Change{Parent: parent.ID})
	read := must(s.w.Read(t.Context(), name, child.ID))
	equal(t, "child", []any{child.Unconfined, read.Contract.Description}, []any{true, "Split a name"})

	standing := s.propose(child.ID)
	equal(t, "state", standing.State, gate.Review)
	contains(t, standing.Reasons, string(gate.CodeUnconfined))
	contains(t, standing.Reasons, string(gate.CodeDescriptionChanged))
	grandchild := s.try(workshoptest.Best, workshop.Change{Parent: standing.ID})
	read = must(s.w.Read(t.Context(), name, grandchild.ID))
	equal(t, "a version's child", []any{grandchild.Unconfined, read.Contract.Description}, []any{true, "Split a name"})
}

func TestAToolWithNoCorpus(t *testing.T) {
	s := newShop(t, workshoptest.Options{})
	s.Write("airlock.yaml", "tools: {name: {source: name.ts}}")
	try := s.try(workshoptest.Good, workshop.Change{})
	equal(t, "verdict", []any{try.Verdict.Worth, try.Verdict.Route}, []any{true, gate.RouteEquivalent})
	equal(t, "cases", must(s.w.Cases(t.Context(), name, try.ID, workshop.CaseQuery{})).Total, 0)
	equal(t, "state", s.propose(try.ID).State, gate.Shadow)
}

func TestATryThatBreaksACallerIsNotWorthProposing(t *testing.T) {
	s := newShop(t, workshoptest.Options{Cases: 16, Top: "  greet: {source: greet.js, allow: {tools: [name]}, corpus: greet.jsonl, scorers: [exact]}"})
	s.Write("greet.js", `export default (args, host) => host.callTool("name", args).first`)
	s.Write("greet.jsonl", `{"input": {"text": "Dr. Who"}, "expected": "Dr.", "split": "dev"}`)
	try := s.try(workshoptest.Good, workshop.Change{})
	equal(t, "verdict", []any{try.Wins, try.Verdict.Worth, try.Verdict.Reasons[0].Code}, []any{2, false, gate.CodeCallerWorse})
}

// BenchmarkRound is all that the workshop does for one round, on 200 dev cases.
func BenchmarkRound(b *testing.B) {
	p := workshoptest.New(b, workshoptest.Options{Cases: 400, Workers: true})
	w, ctx, refs := p.Workshop(), b.Context(), []string{""}
	round := func() {
		must(w.Read(ctx, name, ""))
		must(w.Cases(ctx, name, "", workshop.CaseQuery{Seed: uint64(len(refs))}))
		must(w.Feedback(ctx, name, 0))
		must(w.Tries(ctx, name, workshop.TryQuery{}))
		text := strings.Replace(workshoptest.Good, "300", strconv.Itoa(len(refs)), 1)
		refs = append(refs, must(w.Try(ctx, name, workshop.Change{Files: workshoptest.Files(text)})).ID)
		if scores := must(w.Scores(ctx, name, refs...)); len(scores[refs[len(refs)-1]]) != 200 {
			b.Fatal("the try was not scored")
		}
	}
	round()
	for b.Loop() {
		round()
	}
}
