package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// Status is the state of a project.
type Status struct {
	Tools []ToolStatus `json:"tools"`
	// Alarms are the open ones about upstreams, and the tools that are only passed on.
	Alarms []store.Alarm `json:"alarms"`
	// NewTools have been proposed, and have no entry in airlock.yaml yet.
	NewTools []Candidate `json:"new_tools"`
	// Ranking is of the tools that are served.
	Ranking Ranking `json:"ranking"`
}

// ToolStatus is the state of one tool.
type ToolStatus struct {
	Name     string `json:"name"`
	Live     string `json:"live"`               // empty if Error says why there is none
	Previous string `json:"previous,omitempty"` // where a rollback leads
	Upstream string `json:"upstream,omitempty"` // the server whose tool the live version is, if any
	Removed  bool   `json:"removed,omitempty"`  // Live stands for its removal, and it is not served

	// Score is the live version's last, on the present corpus and rubric. It is
	// nil until Eval or Propose has measured it: Status scores nothing for it.
	Score      *float64 `json:"score"`
	ScoreSplit string   `json:"score_split,omitempty"` // "all", "dev" or "hidden"

	// Health is nil for a tool that is not served.
	Health *Health `json:"health,omitempty"`
	// Suspended means that no version goes live without a person, until Lift.
	Suspended bool `json:"suspended"`

	// WinsNeeded is the hidden groups that the next candidate must win if it
	// loses none. It is 0 for a tool with no corpus, or that cannot be run on one.
	WinsNeeded   int  `json:"wins_needed"`
	HiddenGroups int  `json:"hidden_groups"`
	SplitSpent   bool `json:"split_spent"`

	Candidates []Candidate   `json:"candidates"` // every version that has not been live, oldest first
	Retired    []string      `json:"retired"`
	Alarms     []store.Alarm `json:"alarms"` // the open ones
	// Changes are those of its scorers, thresholds, corpus and grants in the last week.
	Changes  []store.Entry `json:"changes"`
	Warnings []string      `json:"warnings"`
	Error    string        `json:"error,omitempty"`
}

// Candidate is a version that has not been live.
type Candidate struct {
	Outcome
	Author  string    `json:"author"`
	Created time.Time `json:"created"`
	// Stale marks a waiting candidate that will be judged again before it goes live.
	Stale  bool            `json:"stale,omitempty"`
	Shadow *ShadowProgress `json:"shadow,omitempty"` // while it is in shadow
	Canary *CanaryProgress `json:"canary,omitempty"` // while it is a canary
}

// ShadowProgress is a candidate's traffic against the live version, and what it needs.
type ShadowProgress struct {
	gate.Traffic
	CallsNeeded int           `json:"calls_needed"`
	Window      time.Duration `json:"window_ns"`
}

// CanaryProgress is a canary's calls beside the live version's, and what each needs.
type CanaryProgress struct {
	store.Canary
	Share       float64       `json:"share"`
	CallsNeeded int           `json:"calls_needed"`
	Window      time.Duration `json:"window_ns"`
}

// Status reports on every tool of Project.Config. It first does what is due:
// first use of a tool, and Advance. What is wrong with one tool is in its own
// Error or Warnings, so the error is only for a cancelled context or an unreadable store.
func (r Rollout) Status(ctx context.Context) (Status, error) {
	status := Status{Alarms: []store.Alarm{}}
	for _, name := range r.Project.Config.Names() {
		s := ToolStatus{Name: name, Candidates: []Candidate{}, Retired: []string{}, Alarms: []store.Alarm{}, Changes: []store.Entry{}, Warnings: []string{}}
		if err := r.toolStatus(ctx, &s); err != nil {
			s.Error = err.Error()
		}
		status.Tools = append(status.Tools, s)
	}
	if err := r.Project.Store.View(ctx, func(tx *store.Tx) error { return r.addHealthAndRanking(tx, &status) }); err != nil {
		return status, cmp.Or(ctx.Err(), err)
	}
	var newToolsErr error
	status.NewTools, newToolsErr = r.NewTools(ctx)
	alarms, err := r.Alarms(ctx, "")
	for _, alarm := range alarms {
		status.addAlarm(alarm)
	}
	return status, cmp.Or(ctx.Err(), newToolsErr, err)
}

func (s *Status) addAlarm(alarm store.Alarm) {
	into := &s.Alarms
	if i := slices.IndexFunc(s.Tools, func(t ToolStatus) bool { return t.Name == alarm.Tool }); i >= 0 {
		into = &s.Tools[i].Alarms
		s.Tools[i].Suspended = s.Tools[i].Suspended || suspends(alarm)
	}
	*into = append(*into, alarm)
}

func (r Rollout) toolStatus(ctx context.Context, s *ToolStatus) error {
	t, err := r.Project.Current(s.Name)
	if err != nil {
		return err
	}
	first, err := r.live(ctx, t)
	if err != nil {
		return err
	}
	servedOnly := r.servedOnly(ctx, t, first)
	if err := r.adoptCallees(ctx, t); err != nil {
		return err
	}
	if _, err := r.advance(ctx, s.Name); err != nil {
		s.Warnings = append(s.Warnings, err.Error())
	}
	g, err := r.groundsOn(t)
	if err != nil {
		g, s.Warnings = nil, append(s.Warnings, err.Error())
	}
	if changes, err := r.Changes(ctx, s.Name, r.now().Add(-week)); err != nil {
		s.Warnings = append(s.Warnings, err.Error())
	} else {
		s.Changes = append(s.Changes, changes...)
	}
	return r.Project.Store.View(ctx, func(tx *store.Tx) error {
		live, err := tx.Live(s.Name)
		if err != nil {
			return err
		}
		s.Live, s.Previous, s.Removed = live.ID, live.Previous, live.Removed()
		if r.Project.IsUpstream(live) {
			s.Upstream = t.Upstream
		}
		s.Warnings = append(s.Warnings, r.drift(t, live)...)
		if err := s.warnOfUnrestored(tx); err != nil {
			return err
		}
		if _, err := r.Project.Module(live); errors.Is(err, store.ErrDamaged) && !slices.Contains(s.Warnings, err.Error()) {
			s.Warnings = append(s.Warnings, err.Error())
		}
		if err := r.listVersions(tx, s, t, g, live); err != nil || g == nil || s.Removed || t.Corpus == "" || servedOnly && live.ID == first.ID {
			return err
		}
		return s.addStanding(tx, g, live)
	})
}

// listVersions takes nil grounds if they could not be read.
func (r Rollout) listVersions(tx *store.Tx, s *ToolStatus, t *config.Tool, g *grounds, live store.Version) error {
	versions, err := tx.Versions(s.Name)
	if err != nil {
		return err
	}
	for _, v := range versions {
		c := Candidate{Outcome: outcomeOf(v), Author: v.Author, Created: v.Created, Stale: g != nil && v.State.Waiting() && !v.Removed() && g.stale(v, live)}
		switch v.State {
		case gate.Live:
			continue
		case gate.Retired:
			s.Retired = append(s.Retired, v.ID)
			continue
		case gate.Shadow:
			window := windowOf(t)
			c.Shadow = &ShadowProgress{CallsNeeded: window.Needed(), Window: window.Duration}
			c.Shadow.Traffic, err = tx.Traffic(store.Pair{Candidate: v.ID, Live: live.ID}, r.now())
		case gate.Canary:
			window := canaryWindowOf(t)
			c.Canary = &CanaryProgress{Share: t.Promote.Canary.Share, CallsNeeded: window.Needed(), Window: window.Duration}
			c.Canary.Canary, err = tx.Canary(v.ID, r.now())
		}
		if err != nil {
			return err
		}
		s.Candidates = append(s.Candidates, c)
	}
	return nil
}

// addStanding fills in the ledger and the score.
func (s *ToolStatus) addStanding(tx *store.Tx, g *grounds, live store.Version) error {
	ledger, err := tx.Ledger(s.Name)
	if err != nil {
		return err
	}
	s.WinsNeeded, s.HiddenGroups = ledger.WinsNeeded(0), len(g.hiddenGroups())
	if s.SplitSpent = ledger.Spent(s.HiddenGroups); s.SplitSpent {
		s.Warnings = append(s.Warnings, fmt.Sprintf(
			"the hidden split of %s is spent: a pass takes wins on %d groups, and it has %d; add cases, then run airlock corpus rotate %[1]s", s.Name, s.WinsNeeded, s.HiddenGroups))
	}
	scores, err := tx.Scores(g.measure(live))
	if err != nil || len(scores) == 0 {
		return err
	}
	sum, cases := 0.0, 0
	for _, each := range scores {
		sum, cases = sum+each.Mean*float64(each.Cases), cases+each.Cases
	}
	s.Score, s.ScoreSplit = new(sum/float64(cases)), scores[0].Split
	if cases == len(g.corpus.Cases) {
		s.ScoreSplit = SplitAll
	}
	return nil
}
