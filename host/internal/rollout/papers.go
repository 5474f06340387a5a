package rollout

import (
	"fmt"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// Papers are what one project knew of a version that it exported. Their IDs are that
// project's. They hold figures and the IDs of dev cases, but no case, call or output,
// and are stored, as JSON.
type Papers struct {
	// Signer is the trusted key that signed them. An import sets it.
	Signer string `json:"signer,omitempty"`

	ID         string        `json:"id"`
	Tool       string        `json:"tool"`
	Author     string        `json:"author"`
	Origin     string        `json:"origin"`
	Created    time.Time     `json:"created"`
	State      gate.State    `json:"state"`
	Route      gate.Route    `json:"route,omitempty"`
	Reasons    []gate.Reason `json:"reasons"`
	Provenance Provenance    `json:"provenance,omitzero"`

	// Against is the live version that the evidence compares it with. Both are nil if it was never judged.
	Against  *Counterpart   `json:"against,omitempty"`
	Evidence *Evidence      `json:"evidence,omitempty"`
	Hidden   *HiddenResults `json:"hidden,omitempty"`
	Shadow   *gate.Traffic  `json:"shadow,omitempty"`
	Canary   *store.Canary  `json:"canary,omitempty"`
	History  []store.Entry  `json:"history"`
}

// Counterpart identifies a version across projects, which may build one source differently.
type Counterpart struct {
	ID       string     `json:"id"`
	Source   store.Hash `json:"source"`
	Contract store.Hash `json:"contract"`
}

// papersOf takes from the details only what may leave the project.
func papersOf(d *Details) Papers {
	p := Papers{
		ID: d.ID, Tool: d.Tool, Author: d.Author, Origin: d.Origin, Created: d.Created, State: d.State, Route: d.Route,
		Reasons: discreet(d.Reasons), Provenance: d.Provenance, Canary: d.Canary, History: []store.Entry{},
	}
	p.Provenance.Import = "" // a blob that does not travel
	if e := d.Evidence; e != nil {
		p.Evidence = &Evidence{Live: e.Live, Corpus: e.Corpus, Rubric: e.Rubric, Verdict: e.Verdict, Dev: figuresOf(e.Dev)}
		p.Evidence.takeFigures(e)
	}
	if d.Hidden != nil {
		hidden := *d.Hidden
		hidden.Reasons, hidden.Fault = discreet(hidden.Reasons), ""
		p.Hidden = &hidden
	}
	if d.Shadow != nil {
		p.Shadow = &d.Shadow.Traffic
	}
	for _, e := range d.History {
		switch {
		case e.To == "" && e.Action != actionAttempt && e.Action != actionJudge: // such as an alarm, which may quote a call
			continue
		case e.To == gate.Rejected && e.Action != string(gate.EventReject), e.To == gate.Unproven:
			e.Reason = "" // the gate's findings, without the codes that discreet goes by
		}
		p.History = append(p.History, e)
	}
	return p
}

func (e *Evidence) takeFigures(from *Evidence) {
	e.Verdict.Reasons = discreet(from.Verdict.Reasons)
	if from.Timing != nil {
		timing := *from.Timing
		timing.Fault, e.Timing = "", &timing
	}
	if from.Alone != nil {
		alone := *from.Alone
		alone.Failed, e.Alone = []FailedCase{}, &alone
	}
	for _, c := range from.Callers {
		e.Callers = append(e.Callers, CallerResults{c.Tool, c.Version, figuresOf(c.DevResults)})
	}
}

// figuresOf leaves out the cases. A dev case may have been a caller's, and may be hidden where it arrives.
func figuresOf(from *DevResults) *DevResults {
	if from == nil {
		return nil
	}
	return &DevResults{
		Comparison: gate.Comparison{
			Means: from.Means, Tags: from.Tags, Wins: from.Wins, Losses: from.Losses, PinnedWorse: from.PinnedWorse,
			Groups: from.Groups, GroupWins: from.GroupWins, GroupLosses: from.GroupLosses, Changed: from.Changed,
			LiveFuel: from.LiveFuel, CandidateFuel: from.CandidateFuel, Inconclusive: from.Inconclusive, Stopped: from.Stopped,
		},
		LiveErrors: from.LiveErrors, CandidateErrors: from.CandidateErrors, Interval: from.Interval, Won: []CaseChange{}, Lost: []CaseChange{},
	}
}

// quoting are the codes whose messages may hold a path, a URL, an output or an error that a case gave rise to.
var quoting = []gate.Code{
	gate.CodeNewDenial, gate.CodeInconclusive, gate.CodeCallerWorse, gate.CodeInvalidModule, gate.CodeAddressesJudge, gate.CodeStockText, CodeFoldersNotKept,
}

func discreet(reasons []gate.Reason) []gate.Reason {
	reasons = append([]gate.Reason{}, reasons...)
	for i, reason := range reasons {
		if slices.Contains(quoting, reason.Code) {
			reasons[i].Message = fmt.Sprintf("%s (the details were not exported)", reason.Code)
		}
	}
	return reasons
}

// showPapers adds those of an imported version to its details.
func (r Rollout) showPapers(d *Details, v, live store.Version) error {
	if v.Provenance.Import == "" {
		return nil
	}
	if err := r.Project.Store.BlobJSON(v.Provenance.Import, &d.Imported); err != nil {
		return err
	}
	d.Warnings = append(d.Warnings, d.Imported.warnings(v, live)...)
	return nil
}

// warnings say why the papers tell less about v than they seem to, while that matters.
func (p *Papers) warnings(v, live store.Version) []string {
	warnings := []string{}
	if v.State == gate.Live || v.State == gate.Retired {
		return warnings
	}
	if p.State == gate.Rejected || p.State == gate.Unproven || p.State == gate.Evaluating || p.State == gate.Retired {
		warnings = append(warnings, fmt.Sprintf("where it came from, it was %s", p.State))
	}
	switch {
	case p.Against == nil:
		warnings = append(warnings, "it was never judged where it came from, so it brings no evidence")
	case live.ID != "" && (p.Against.Source != live.Source || p.Against.Contract != live.Contract):
		warnings = append(warnings, fmt.Sprintf("the evidence that it brings was measured against another version than %s, which is live here", live.ID))
	}
	return warnings
}
