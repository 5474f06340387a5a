package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// facts gathers what decides where an event leads, and what a person should be
// told besides. Only the gate's own events read contracts, so that a damaged
// live version cannot stand in the way of a rollback or hotfix.
func (m *mover) facts(event gate.Event) (gate.Facts, []gate.Reason, error) {
	facts := gate.Facts{Built: m.v.Module != ""}
	switch event {
	case gate.EventPass, gate.EventWindowMet, gate.EventOverride:
		p, err := m.proposal()
		reasons := gate.NeedsPerson(p)
		facts.ShadowOff, facts.Routine = p.ShadowOff, len(reasons) == 0
		return facts, reasons, err
	case gate.EventFail, gate.EventUnproven:
		p, err := m.proposal()
		return facts, gate.ContractReasons(p.FromLive, p.FromBaseline), err
	}
	return facts, nil, nil
}

func (m *mover) proposal() (gate.Proposal, error) {
	baseline, err := m.tx.Baseline(m.v.Tool)
	if err != nil {
		return gate.Proposal{}, err
	}
	fromLive, liveErr := m.contractChanges(m.live, m.v)
	fromBaseline, baselineErr := m.contractChanges(baseline, m.v)
	asked, requestErr := m.requestOf(m.v)
	t := m.g.tool
	return gate.Proposal{
		Architectural: t.Promote.Approval == config.ApprovalArchitectural,
		FromLive:      fromLive, FromBaseline: fromBaseline,
		Grants: lacking(asked.Allow, t.Allow), Route: m.v.Route, ShadowOff: windowOf(t).Off(),
	}, cmp.Or(liveErr, baselineErr, requestErr)
}

func (r Rollout) contractChanges(from, to store.Version) ([]contract.Change, error) {
	before, beforeErr := r.Project.Contract(from)
	after, afterErr := r.Project.Contract(to)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return contract.Compare(before, after), nil
}

func (r Rollout) requestOf(v store.Version) (asked request, err error) {
	err = r.Project.Store.BlobJSON(v.Request, &asked)
	return asked, err
}

// lacking words the grants that are asked for and not given.
func lacking(asked, given config.Allow) []string {
	has := grantNames(given)
	return slices.DeleteFunc(grantNames(asked), func(name string) bool { return slices.Contains(has, name) })
}

func grantNames(a config.Allow) []string {
	var names []string
	for _, host := range a.HTTP {
		names = append(names, "http "+host)
	}
	for _, s := range a.Secrets {
		names = append(names, fmt.Sprintf("secret %s for %s", cmp.Or(s.Env, s.File), s.Host))
	}
	for _, guest := range slices.Sorted(maps.Keys(a.Read)) {
		names = append(names, fmt.Sprintf("read %s: %s", guest, a.Read[guest]))
	}
	for _, guest := range slices.Sorted(maps.Keys(a.Write)) {
		names = append(names, fmt.Sprintf("write %s: %s", guest, a.Write[guest]))
	}
	if a.State {
		names = append(names, "state")
	}
	return names
}
