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
	case gate.EventPass, gate.EventWindowMet, gate.EventTrafficDoubt, gate.EventOverride:
		if m.v.State == gate.Canary { // a person has decided, if one had to
			break
		}
		p, err := m.proposal()
		reasons := gate.NeedsPerson(p)
		facts.ShadowOff, facts.Routine, facts.Canary = p.ShadowOff, len(reasons) == 0, p.TakesCanary()
		return facts, reasons, err
	case gate.EventApprove:
		if canaryWindowOf(m.g.tool).Off() {
			break
		}
		p, err := m.proposal()
		facts.Canary, facts.OtherCanary = p.TakesCanary(), p.OtherCanary
		return facts, nil, err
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
	canary, canaryErr := m.otherCanary()
	t := m.g.tool
	return gate.Proposal{
		Architectural: t.Promote.Approval == config.ApprovalArchitectural,
		FromLive:      fromLive, FromBaseline: fromBaseline,
		Grants: lacking(asked.Allow, t.Allow), Route: m.v.Route, ShadowOff: windowOf(t).Off(),
		Canary: !canaryWindowOf(t).Off(), OtherCanary: canary,
	}, cmp.Or(liveErr, baselineErr, requestErr, canaryErr)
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
