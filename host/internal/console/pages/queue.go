package pages

import (
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
)

// queueView is all that waits for a person, and the candidates that will.
type queueView struct {
	Calls          some[rollout.Item]
	Review, Coming []candidate
	Tabs           []tab // those of the page for rating, if any has something
	Warnings       []string
}

type candidate struct {
	rollout.Candidate
	New bool // it is a tool that airlock.yaml does not have
}

// Why is the reasons for its state.
func (c candidate) Why() reasons { return reasonsOf(c.Outcome) }

// Removal reports whether approving it would stop its tool being served.
func (c candidate) Removal() bool {
	return slices.ContainsFunc(c.Reasons, func(r gate.Reason) bool { return r.Code == gate.CodeRemoval })
}

func (r request) queue() (page, error) {
	o, err := r.Rollout.Overview(r.Context())
	if err != nil {
		return page{}, err
	}
	v := queueView{Warnings: o.Warnings}
	v.addCandidates(o)
	if o.Waiting.Confirmations > 0 {
		q, err := r.Rollout.Queue(r.Context(), "", false)
		if err != nil {
			return page{}, err
		}
		v.Calls = first(maxRows, only(q.Items, isCall))
	}
	corrections, warnings := r.corrections("")
	if v.Warnings = append(v.Warnings, warnings...); o.Waiting.Samples+o.Waiting.Findings+len(corrections) > 0 {
		v.Tabs = tabs(o.Waiting.Samples, o.Waiting.Findings, len(corrections))
	}
	return page{template: "queue", Title: "Queue", Section: "queue", Data: v, Done: r.ruling()}, nil
}

// addCandidates puts the oldest first.
func (v *queueView) addCandidates(o rollout.Overview) {
	var all []candidate
	for _, c := range o.NewTools {
		all = append(all, candidate{c, true})
	}
	for _, t := range o.Tools {
		for _, c := range t.Candidates {
			all = append(all, candidate{Candidate: c})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.Created.Compare(b.Created) })
	for _, c := range all {
		if c.New || c.State == gate.Review {
			v.Review = append(v.Review, c)
		} else {
			v.Coming = append(v.Coming, c)
		}
	}
}

func isCall(item rollout.Item) bool { return item.Kind == rollout.KindConfirm }

// ruling says what became of the call that has just been answered, if one has.
func (r request) ruling() string {
	if !r.done() {
		return ""
	}
	item, err := r.Rollout.Item(r.Context(), r.query("done"))
	if err != nil || !isCall(item) || item.Answer == nil {
		return ""
	}
	return "The call of " + item.Tool + ": " + item.Answer.Ruling()
}
