package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/term"
)

// Nothing in this file escapes what it returns.

// Doubt says why the run is inconclusive, to follow "because".
func (v View) Doubt() string {
	var causes []string
	for _, s := range v.Scorers {
		if s.Errors > 0 {
			causes = append(causes, fmt.Sprintf("the scorer %s failed on %s", s.Name, term.Count(s.Errors, "case")))
		}
	}
	switch {
	case v.Fault != "" && v.NotRun > 0:
		causes = append(causes, fmt.Sprintf("the run stopped with %s left: %s", term.Count(v.NotRun, "case"), v.Fault))
	case v.Fault != "":
		causes = append(causes, "a request went unanswered: "+v.Fault)
	}
	return cmp.Or(strings.Join(causes, ", and "), "what it is compared with could not be scored")
}

// level is the chance of taking noise for a difference, as in the intervals.
const level = 0.05

// Direction is 1 if the subject is better than what it is compared with, -1 if
// it is worse, and 0 unless the sign test and the interval agree on either.
func (v View) Direction() int {
	switch p := v.Against; {
	case p.P >= level:
		return 0
	case p.Interval.Low > 0 && p.Wins > p.Losses:
		return 1
	case p.Interval.High < 0 && p.Wins < p.Losses:
		return -1
	}
	return 0
}

// Comparison says in a sentence whether the difference is more than noise.
func (v View) Comparison() string {
	p := v.Against
	chance := fmt.Sprintf("p = %.2g", p.P)
	if p.P < 0.001 {
		chance = "p < 0.001"
	}
	switch {
	case p.Wins+p.Losses == 0:
		return fmt.Sprintf("Every case scores the same as in %s.", p.Version)
	case v.Direction() > 0:
		return fmt.Sprintf("It is better than %s, by more than noise (%s).", p.Version, chance)
	case v.Direction() < 0:
		return fmt.Sprintf("It is worse than %s, by more than noise (%s).", p.Version, chance)
	case p.P < level:
		return fmt.Sprintf("The difference from %s may be noise: the count of wins is uneven (%s), but the mean does not bear it out.", p.Version, chance)
	}
	return fmt.Sprintf("The difference from %s may be noise (%s).", p.Version, chance)
}

// Spending says what the run asked of models, or nothing if it asked none.
func (v View) Spending() string {
	s := v.Spent
	if s.Requests+s.Cached == 0 {
		return ""
	}
	text := fmt.Sprintf("%s, %s, %s", term.Count(int(s.Requests), "request"), term.Count(int(s.Tokens), "token"), term.Dollars(s.Cost))
	if s.Cached > 0 {
		text += fmt.Sprintf("; the cache answered %s more", term.Grouped(s.Cached))
	}
	return text
}

// faultOf returns the error of the tool, or else of the first scorer that failed.
func faultOf(r *eval.Result) *host.Error {
	if r.Error != nil {
		return r.Error
	}
	for _, s := range r.Scores {
		if s.Error != nil {
			return &host.Error{Code: s.Error.Code, Message: "scorer " + s.Scorer + " failed: " + s.Error.Message}
		}
	}
	return nil
}

// Why says why a case did not score 1, and is empty for one that did.
func Why(r *eval.Result) string {
	if fault := faultOf(r); fault != nil {
		return string(fault.Code) + ": " + fault.Message
	}
	var reasons []string
	for _, s := range r.Scores {
		reason := cmp.Or(s.Reason, fmt.Sprintf("scored %.3g", s.Score))
		switch {
		case s.Scorer == r.Vetoed:
			return "vetoed by " + s.Scorer + ": " + reason
		case s.Skipped || s.Score == 1 && (s.Pass == nil || *s.Pass):
		case len(r.Scores) == 1:
			reasons = append(reasons, reason)
		default:
			reasons = append(reasons, s.Scorer+": "+reason)
		}
	}
	return strings.Join(reasons, "; ")
}

// Objections lists what a critic found, or that it found nothing.
func Objections(f critic.Finding) (found []string) {
	if f.Error != nil {
		return []string{"the critic failed: " + f.Error.Message}
	}
	if len(f.Missing) > 0 {
		found = append(found, "missing: "+strings.Join(f.Missing, ", "))
	}
	for _, w := range f.Wrong {
		found = append(found, cmp.Or(w.Path, "$")+": "+w.Reason)
	}
	if found == nil {
		return []string{"found nothing wrong"}
	}
	return found
}

// critique puts the findings of all critics on one line.
func critique(r *eval.Result) string {
	var findings []string
	for _, f := range r.Critiques {
		findings = append(findings, f.Critic+": "+strings.Join(Objections(f), "; "))
	}
	return strings.Join(findings, " | ")
}
