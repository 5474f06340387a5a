package pages

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// pageSize is how many calls, or entries of the log, are listed at once.
const pageSize = 100

// listing is a list under a form that filters it.
type listing[T any] struct {
	Rows   []T
	Filter url.Values
	Tools  []string // to suggest
	Older  string   // the link to older rows, if any were left out
}

// Filtered reports whether any field of the form is filled in.
func (l listing[T]) Filtered() bool {
	for name := range l.Filter {
		if l.Filter.Get(name) != "" {
			return true
		}
	}
	return false
}

func listingOf[T any](r request) *listing[T] {
	return &listing[T]{Filter: r.URL.Query(), Tools: r.Rollout.Project.InForce().Names()}
}

// older is the address of this list, with its filters, from a row on.
func (r request) older(before string) string {
	query := r.URL.Query()
	query.Set("before", before)
	return r.URL.Path + "?" + query.Encode()
}

// day reads the start of a day, or so many days later, in the server's zone as all times
// are shown. It is zero for an empty field.
func (r request) day(name string, later int) (time.Time, error) {
	if r.query(name) == "" {
		return time.Time{}, nil
	}
	t, err := time.ParseInLocation(time.DateOnly, r.query(name), time.Local)
	if err != nil {
		return t, fmt.Errorf("%s must be a date like 2025-01-31, not %.60q", name, r.query(name))
	}
	return t.AddDate(0, 0, later), nil
}

// orProblem keeps the form on the page when a filter is wrong, so that it can be mended.
func (p page) orProblem(err error) (page, error) {
	if err != nil {
		p.status, p.Problem = http.StatusBadRequest, err.Error()
	}
	return p, nil
}

func (r request) calls() (page, error) {
	list := listingOf[rollout.RecordedCall](r)
	p := page{template: "calls", Title: "Calls", Section: "calls", Data: list}
	since, err := r.day("since", 0)
	if err != nil {
		return p.orProblem(err)
	}
	found, err := r.Rollout.Calls(r.Context(), store.CallFilter{
		Tool: r.query("tool"), Version: r.query("version"), Caller: r.query("caller"), Since: since, Before: r.query("before"), Limit: pageSize + 1,
		Errors: r.query("errors") != "", Flagged: r.query("flagged") != "", Feedback: r.query("feedback") != "",
	})
	if list.Rows = first(pageSize, found.Calls).Shown; len(found.Calls) > pageSize {
		list.Older = r.older(list.Rows[pageSize-1].ID)
	}
	return p.orProblem(err)
}

// maxWrites is how many of a call's writes its page shows. Its trace has a bound already.
const maxWrites = 100

type callView struct {
	rollout.RecordedCall
	Wrote some[rollout.CallWrite]
}

func (r request) call() (page, error) {
	c, err := r.Rollout.Call(r.Context(), r.PathValue("id"))
	return page{template: "call", Title: "A call of " + c.Tool, Section: "calls", Data: callView{c, first(maxWrites, c.Writes)}}, err
}

func (r request) log() (page, error) {
	list := listingOf[store.Entry](r)
	p := page{template: "log", Title: "Log", Section: "log", Data: list}
	since, sinceErr := r.day("since", 0)
	until, untilErr := r.day("until", 1)
	if err := cmp.Or(sinceErr, untilErr); err != nil {
		return p.orProblem(err)
	}
	before, _ := strconv.ParseInt(r.query("before"), 10, 64) // the newest, if it is no number
	found, err := r.Rollout.Entries(r.Context(), rollout.LogFilter{
		Tool: r.query("tool"), Version: r.query("version"), Actor: r.query("actor"), Action: r.query("action"),
		Since: since, Until: until, Before: before, Limit: pageSize,
	})
	if list.Rows = newestFirst(found.Entries); found.Before != 0 {
		list.Older = r.older(strconv.FormatInt(found.Before, 10))
	}
	return p, err
}
