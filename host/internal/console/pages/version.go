package pages

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/report/diff"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// maxRows is how many a table shows of what can be any number.
const maxRows = 40

// versionView is the page on which a person judges a version.
type versionView struct {
	*rollout.Details
	Patch  diff.Patch
	Grants []grant
	Dev    *rollout.DevResults // nil if it was not compared with another version
	// Contracts are the parent's and its own, if they differ.
	Contracts *sides
}

// grant is one that a version asks for, or that airlock.yaml gives its tool.
type grant struct {
	Name  string
	Given bool
}

func (r request) version() (page, error) {
	d, err := r.Rollout.Show(r.Context(), r.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	v := versionView{Details: d, Patch: diff.ReadPatch(d.Diff), Grants: r.grantsOf(d)}
	if d.Evidence != nil {
		v.Dev = d.Evidence.Dev
	}
	if len(d.ContractChanges) > 0 {
		if v.Contracts, err = r.contracts(d); err != nil {
			return page{}, err
		}
	}
	p := page{template: "version-page", Title: d.Tool + " " + d.ID, Section: "overview", Data: v}
	if d.State.Waiting() {
		p.Section = "queue"
	}
	if r.done() {
		p.Done, p.Next = p.Title+" "+v.standing()+".", "/ui/queue"
	}
	return p, nil
}

// wholeDiff is for a diff that the page has cut.
func (r request) wholeDiff() (page, error) {
	d, err := r.Rollout.Show(r.Context(), r.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	return page{Data: d.Diff}, nil
}

func (r request) contracts(d *rollout.Details) (*sides, error) {
	parent, err := r.Rollout.Show(r.Context(), d.Parent)
	if err != nil {
		return nil, err
	}
	before, beforeErr := json.Marshal(parent.Contract)
	after, err := json.Marshal(d.Contract)
	return &sides{LeftName: d.Parent, Left: string(before), RightName: d.ID, Right: string(after)}, cmp.Or(beforeErr, err)
}

// grantsOf puts first those that are only asked for.
func (r request) grantsOf(d *rollout.Details) (grants []grant) {
	var given []string
	if t, err := r.Rollout.Project.Current(d.Tool); err == nil {
		given = r.Rollout.Grants(t.Allow)
	}
	for _, name := range r.Rollout.Grants(d.Allow) {
		if !slices.Contains(given, name) {
			grants = append(grants, grant{Name: name})
		}
	}
	for _, name := range given {
		grants = append(grants, grant{name, true})
	}
	return grants
}

func (v versionView) standing() string {
	switch {
	case v.State == gate.Live && v.Kind == gate.KindRemoval:
		return "has removed the tool, which is no longer served"
	case v.State.Waiting():
		return "is in " + string(v.State)
	}
	return "is " + string(v.State)
}

// Can reports whether the gate takes this event from a person now.
func (v versionView) Can(event gate.Event) bool {
	built := !slices.ContainsFunc(v.Reasons, func(r gate.Reason) bool {
		return r.Code == gate.CodeBuildFailed || r.Code == gate.CodeInvalidModule
	})
	_, err := gate.Next(v.State, event, gate.Facts{Built: built})
	return err == nil
}

// NewGrants counts those that it asks for and would not get.
func (v versionView) NewGrants() int {
	return len(only(v.Grants, func(g grant) bool { return !g.Given }))
}

// Breaking counts the changes of contract that may fail a caller.
func (v versionView) Breaking() (n int) {
	for _, c := range v.ContractChanges {
		if c.Breaking {
			n++
		}
	}
	return n
}

// Why is the reasons for its state.
func (v versionView) Why() reasons { return reasonsOf(v.Outcome) }

// Against names what the version was compared with.
func (v versionView) Against() string {
	if v.Evidence == nil {
		return v.Parent
	}
	return cmp.Or(v.Evidence.Live, v.Parent)
}

// Setup is the latest changes to how its tool is judged, and to what it is granted.
func (v versionView) Setup() some[store.Entry] { return first(maxRows, newestFirst(v.Changes)) }

// Moves is its own part of the log.
func (v versionView) Moves() some[store.Entry] { return first(maxRows, newestFirst(v.History)) }
