package workshop

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/source"
)

// Tool is what a proposer chooses by.
type Tool struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Language    Language `json:"language"`
	Live        string   `json:"live"`
	DevCases    int      `json:"dev_cases"`
	// DevScore is nil until the live version has been scored on today's cases.
	DevScore   *float64   `json:"dev_score"`
	Candidates []Standing `json:"candidates"` // those that wait
	// SplitSpent means that no rewrite can pass on the hidden cases.
	SplitSpent bool `json:"split_spent"`
	// Problem is why the tool cannot be worked on. Other fields may then be empty.
	Problem string `json:"problem,omitempty"`
}

// Language is what a source is written in.
type Language string

// The languages.
const (
	Go         Language = "go"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Recipe     Language = "recipe"
	// Prebuilt is a module, a package or an upstream's tool, which has no source to edit.
	Prebuilt Language = "prebuilt"
)

// Source is a version or a try, with all that it takes to rewrite it.
type Source struct {
	Tool     string            `json:"tool"`
	ID       string            `json:"id"`
	Language Language          `json:"language"`
	Files    source.Files      `json:"-"` // empty if it is Prebuilt
	Contract contract.Contract `json:"contract"`
	// Grants name what the tool may use, such as "http api.example.com" or "read /data".
	Grants  []string `json:"grants"`
	Limits  Limits   `json:"limits"`
	Scorers []string `json:"scorers"`
	// Guide says how a tool is written in that language.
	Guide      string `json:"guide"`
	Unconfined bool   `json:"unconfined,omitempty"`
}

// Limits bound one call of a tool.
type Limits struct {
	Timeout string `json:"timeout"`
	Memory  int64  `json:"memory"`         // bytes
	Output  int64  `json:"output"`         // bytes
	Fuel    int64  `json:"fuel,omitempty"` // zero is no limit
}

// CaseQuery picks dev cases. The zero value is a spread over the kinds of failure.
type CaseQuery struct {
	// Text is looked for, in any letter case, in a case's ID, input, label, output, error and reasons.
	Text string
	Tag  string
	// IDs names cases, whether they pass or not.
	IDs []string
	// All takes the cases that pass too.
	All bool
	// Limit is 10 if it is zero, and at most MaxCases.
	Limit, Offset int
	// Seed varies the spread.
	Seed uint64
}

// MaxCases is the most that one query returns.
const MaxCases = 50

// Cases is how one source does on the dev cases.
type Cases struct {
	Tool   string  `json:"tool"`
	Ref    string  `json:"ref"` // the ID of the version or try
	Score  float64 `json:"score"`
	Total  int     `json:"total"`  // dev cases
	Failed int     `json:"failed"` // of those
	// Inconclusive means that some cases could not be scored.
	Inconclusive bool `json:"inconclusive,omitempty"`
	// Matched is how many cases the query fits, before its Limit and Offset.
	Matched int    `json:"matched"`
	Cases   []Case `json:"cases"`
	// Tags and Fields are over all dev cases. Each holds the 50 that do worst.
	Tags   map[string]Tag        `json:"tags,omitempty"`
	Fields map[string]eval.Field `json:"fields,omitempty"`
}

// Tag is the mean over the dev cases that have one tag.
type Tag struct {
	Cases int     `json:"cases"`
	Score float64 `json:"score"`
}

// Case is a dev case, and what one source made of it. A value that is too long
// becomes a JSON string of its start.
type Case struct {
	ID       string          `json:"id"`
	Tags     []string        `json:"tags,omitempty"`
	Pinned   bool            `json:"pinned,omitempty"`
	Input    json.RawMessage `json:"input"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Score    float64         `json:"score"`
	Passed   bool            `json:"passed"`
	Error    string          `json:"error,omitempty"`
	Reasons  []string        `json:"reasons,omitempty"`  // each "scorer: reason"
	Findings []string        `json:"findings,omitempty"` // each "critic: finding"
	Trace    []host.Event    `json:"trace,omitempty"`
	Fuel     int64           `json:"fuel"`
}

// Feedback is what a person accepted as true of one call.
type Feedback struct {
	Input     json.RawMessage `json:"input"`
	Output    json.RawMessage `json:"output,omitempty"`
	Corrected json.RawMessage `json:"corrected,omitempty"`
	Comment   string          `json:"comment,omitempty"`
	Findings  []string        `json:"findings,omitempty"` // of a critic that the person agreed with
}

// Change is a rewrite to try.
type Change struct {
	// Parent is the ref of what it was made from.
	Parent string
	// Files is the whole source.
	Files source.Files
	// Contract is a contract.yaml. Nil keeps the parent's contract.
	Contract  []byte
	Note, Run string
	Goal      Goal
	// Full runs all dev cases, without the cascade.
	Full bool
	// Unconfined means that its author could have read the project.
	Unconfined bool
}

// Outcome is how far a try came.
type Outcome string

// The outcomes.
const (
	Unbuilt      Outcome = "unbuilt"      // it does not build, load or pass the lint
	Cut          Outcome = "cut"          // the cascade stopped it
	Scored       Outcome = "scored"       // it ran on all dev cases
	Inconclusive Outcome = "inconclusive" // a scorer, model or upstream failed
)

// Try is source that was built and scored on dev cases. Its figures are set only
// if it is Scored.
type Try struct {
	// ID is that of a version, for one that was proposed without a try.
	ID      string    `json:"id"`
	Tool    string    `json:"tool"`
	Parent  string    `json:"parent"` // an ID
	Note    string    `json:"note,omitempty"`
	Run     string    `json:"run,omitempty"`
	Goal    Goal      `json:"goal,omitempty"`
	Created time.Time `json:"created"`
	Outcome Outcome   `json:"outcome"`
	// Repeat means that this source was judged before, ignoring white space and
	// comments. Nothing was run or stored, and the rest is the earlier try or version.
	Repeat bool `json:"repeat,omitempty"`
	// Problem is why it is not Scored.
	Problem string `json:"problem,omitempty"`

	Score       float64 `json:"score"`
	ParentScore float64 `json:"parent_score"`
	// Live is the version that the other figures compare it with.
	Live      string  `json:"live"`
	LiveScore float64 `json:"live_score"`
	Wins      int     `json:"wins"`
	Losses    int     `json:"losses"`
	// Won and Lost name up to 10 of those cases each.
	Won  []string `json:"won,omitempty"`
	Lost []string `json:"lost,omitempty"`
	// Fuel is summed over the cases that neither it nor the live version failed.
	Fuel        int64   `json:"fuel"`
	LiveFuel    int64   `json:"live_fuel"`
	SameOutputs bool    `json:"same_outputs"`
	Verdict     Verdict `json:"verdict"`

	// Spent is what the tool and its scorers spent on models. It is zero in a Repeat.
	Spent model.Usage `json:"spent"`
	// Version and State are set once it has been proposed.
	Version string     `json:"version,omitempty"`
	State   gate.State `json:"state,omitempty"`
	// Unconfined means that its author, or an ancestor's, could have read the project.
	Unconfined bool `json:"unconfined,omitempty"`
}

// Verdict is what the gate would say of a try on the dev cases.
type Verdict struct {
	// Worth means that it would go on to the hidden cases, or to be timed.
	Worth   bool          `json:"worth"`
	Route   gate.Route    `json:"route,omitempty"`
	Reasons []gate.Reason `json:"reasons"`
}

// TryQuery picks tries.
type TryQuery struct {
	// Text is looked for, in any letter case, in a try's ID, run, note, outcome, problem and reasons.
	Text string
	// Limit is 20 if it is zero, and at most MaxTries.
	Limit int
}

// MaxTries is the most that one query returns.
const MaxTries = 200

// CaseScores is how one source did on each dev case. It is empty for a source that
// no longer loads, or whose run was inconclusive.
type CaseScores []CaseScore

// CaseScore is how one source did on one case.
type CaseScore = rollout.CaseScore

// Standing is where a proposal stands.
type Standing struct {
	ID      string        `json:"id"`
	Tool    string        `json:"tool"`
	State   gate.State    `json:"state"`
	Route   gate.Route    `json:"route,omitempty"`
	Reasons []gate.Reason `json:"reasons"`
	// Next says what happens next.
	Next string `json:"next"`
}

var errSoon = errors.New("not built yet")

func (w Workshop) Tools(ctx context.Context) ([]Tool, error) { return nil, errSoon }
func (w Workshop) Read(ctx context.Context, tool, ref string) (Source, error) {
	return Source{}, errSoon
}
func (w Workshop) Cases(ctx context.Context, tool, ref string, q CaseQuery) (Cases, error) {
	return Cases{}, errSoon
}
func (w Workshop) Feedback(ctx context.Context, tool string, limit int) ([]Feedback, error) {
	return nil, errSoon
}
func (w Workshop) Tries(ctx context.Context, tool string, q TryQuery) ([]Try, error) {
	return nil, errSoon
}
func (w Workshop) Try(ctx context.Context, tool string, c Change) (Try, error) { return Try{}, errSoon }
func (w Workshop) Scores(ctx context.Context, tool string, refs ...string) (map[string]CaseScores, error) {
	return nil, errSoon
}
func (w Workshop) Ledger(ctx context.Context, tool string) (ledger gate.Ledger, spent bool, err error) {
	return ledger, false, errSoon
}
func (w Workshop) Propose(ctx context.Context, tool, try string, p rollout.Provenance) (Standing, error) {
	return Standing{}, errSoon
}
func (w Workshop) ProposeTool(ctx context.Context, name string, files source.Files, contract []byte, note string) (Standing, error) {
	return Standing{}, errSoon
}
func (w Workshop) ProposeRemoval(ctx context.Context, tool, why string) (Standing, error) {
	return Standing{}, errSoon
}
func (w Workshop) Follow(ctx context.Context, version string) (Standing, error) {
	return Standing{}, errSoon
}
