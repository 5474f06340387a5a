package pages

import (
	"html/template"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/report/chart"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// maxCards is how many tools get a card each. More share a table.
const maxCards = 2

type overviewView struct {
	Tools    []toolSummary
	Alarms   some[store.Alarm]
	Waiting  rollout.Waiting
	Warnings []string
	Total    toolSummary // has only calls and costs
}

// Cards reports whether there is room for a large chart of each tool.
func (o overviewView) Cards() bool { return len(o.Tools) <= maxCards }

func (r request) overview() (page, error) {
	o, err := r.Rollout.Overview(r.Context())
	v, alarms := overviewView{Waiting: o.Waiting, Warnings: o.Warnings}, o.Alarms
	for _, t := range o.Tools {
		v.Tools, alarms = append(v.Tools, toolSummary{t}), append(alarms, t.Alarms...)
		day := &v.Total.Day
		day.Calls, day.Errors, day.Cost = day.Calls+t.Day.Calls, day.Errors+t.Day.Errors, day.Cost+t.Day.Cost
		v.Total.MonthCost += t.MonthCost
	}
	v.Alarms = first(maxRows, alarms)
	return page{template: "overview", Title: "Overview", Section: "overview", Data: v}, err
}

type toolSummary struct{ rollout.ToolOverview }

// ErrorRate is over the last day.
func (t toolSummary) ErrorRate() float64 { return float64(t.Day.Errors) / float64(max(t.Day.Calls, 1)) }

// Chart draws its score over time.
func (t toolSummary) Chart(small bool) (template.HTML, error) { return timeline(t.Timeline, small) }

// timeline does not mark the first version, which was not promoted.
func timeline(t rollout.Timeline, small bool) (template.HTML, error) {
	c := chart.Timeline{Until: time.Now(), Small: small}
	for _, p := range t.Scores {
		c.Points = append(c.Points, chart.Point{Time: p.Time, Score: p.Score})
	}
	for _, term := range t.Terms {
		if term.Action != string(gate.EventAdopt) {
			c.Marks = append(c.Marks, chart.Mark{Time: term.Since, Version: term.Version, Back: term.Rollback})
		}
	}
	return c.SVG()
}

// maxVersions is how many a tool's page lists. A rollback can lead to older ones too.
const maxVersions = 100

// toolView is a tool's history, and the way back.
type toolView struct {
	rollout.History
	Summary *toolSummary // nil if it has left airlock.yaml
}

func (r request) tool() (page, error) {
	h, err := r.Rollout.History(r.Context(), r.PathValue("name"))
	if err != nil {
		return page{}, err
	}
	o, err := r.Rollout.Overview(r.Context())
	v := toolView{History: h}
	if i := slices.IndexFunc(o.Tools, func(t rollout.ToolOverview) bool { return t.Name == h.Tool }); i >= 0 {
		v.Summary = &toolSummary{o.Tools[i]}
	}
	p := page{template: "tool-page", Title: h.Tool, Section: "overview", Data: v}
	if r.query("done") == "lift" && v.Summary != nil && !v.Summary.Suspended {
		p.Done = "Automatic promotion of " + h.Tool + " is not suspended. Candidates in review still need approval."
	} else if r.done() && h.Live != "" {
		p.Done = "The live version of " + h.Tool + " is " + h.Live + "."
	}
	return p, err
}

// Chart draws its score over time.
func (t toolView) Chart() (template.HTML, error) { return timeline(t.Timeline, false) }

// Targets are where a rollback can lead.
func (t toolView) Targets() []rollout.PastVersion {
	return only(t.Versions, func(v rollout.PastVersion) bool { return v.CanRollBack })
}

// Latest are the versions to list.
func (t toolView) Latest() some[pastVersion] {
	list := some[pastVersion]{More: max(len(t.Versions)-maxVersions, 0)}
	for _, v := range first(maxVersions, t.Versions).Shown {
		list.Shown = append(list.Shown, pastVersion{v})
	}
	return list
}

// LatestTerms are the stretches for which a version was live.
func (t toolView) LatestTerms() some[rollout.Term] { return first(maxRows, newestFirst(t.Terms)) }

type pastVersion struct{ rollout.PastVersion }

// Why is the first reason for its state, if it has one.
func (v pastVersion) Why() string {
	r := reasonsOf(v.Outcome)
	if all := slices.Concat(r.Concerns.Shown, r.Passed); len(all) > 0 {
		return all[0]
	}
	return ""
}
