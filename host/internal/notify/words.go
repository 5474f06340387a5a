package notify

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/airlock/airlock/host/internal/audit"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rating"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/watch"
)

// alarmWords stand in for the alarms' own messages.
var alarmWords = map[string]string{
	watch.AlarmUnder:        "its score is under its threshold",
	watch.AlarmBurst:        "its calls have begun to fail",
	watch.AlarmInconclusive: "the watch cannot score it",
	audit.DoesNotLoad:       "it does not load",
	audit.BadSchema:         "its schema is faulty",
	audit.NoDescription:     "it has no description",
	audit.InvisibleText:     "its definition has invisible text",
	audit.NameClash:         "another tool has its name",
	audit.Unreachable:       "it does not answer",
	audit.Unscored:          "the audit cannot score it",
	audit.SchemaDrift:       "its schema has changed since the baseline",
	audit.DescriptionDrift:  "its description has changed since the baseline",
	audit.ScoreDrift:        "its score has fallen since the baseline",
	audit.ToolAdded:         "its upstream did not offer it at the baseline",
	audit.ToolGone:          "its upstream no longer offers it",
	rating.AlarmFalling:     "its ratings are falling",
	rating.AlarmDisagree:    "its ratings disagree with its scores",
}

// summary says it all in one line.
func (e Event) summary() string {
	d := e.Data
	subject := strings.TrimSpace(d.Tool + " " + d.Version)
	switch removal := e.entry.Changed().Removed(); {
	case e.Type == config.EventReview && removal:
		return fmt.Sprintf("The removal of %s (%s) needs a review", d.Tool, d.Version)
	case e.Type == config.EventReview:
		return subject + " needs a review"
	case e.Type == config.EventRollback:
		return fmt.Sprintf("%s was rolled back from %s to %s", d.Tool, d.Previous, d.Version)
	case e.Type == config.EventDrift:
		return fmt.Sprintf("Alarm on %s: %s", cmp.Or(subject, "the upstream "+d.Upstream), cmp.Or(alarmWords[d.Codes[0]], d.Codes[0]))
	case e.entry.Action == actionBudget:
		return "A budget is spent: " + e.entry.Reason
	case e.Type == config.EventBudget:
		return fmt.Sprintf("The budget for improving %s is spent: %s", d.Tool, e.entry.Reason)
	case e.Type == eventTest:
		return "This is a test of Airlock's notifications"
	case removal:
		return fmt.Sprintf("%s was removed by %s", d.Tool, d.Version)
	case d.Previous == "":
		return subject + " is live"
	}
	return fmt.Sprintf("%s is live, in place of %s", subject, d.Previous)
}

// page is where in the console to look. It only shows: a decision takes a login and a POST.
func (e Event) page() string {
	switch {
	case e.Type == config.EventReview, e.Type == config.EventPromotion:
		return "/ui/versions/" + url.PathEscape(e.Data.Version)
	case e.Data.Tool != "" && e.Data.Upstream == "":
		return "/ui/tools/" + url.PathEscape(e.Data.Tool)
	}
	return "/ui/"
}

func (s *Score) String() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%.3f to %.3f (%+.3f) on %s", s.Before, s.After, s.After-s.Before, term.Count(s.Cases, "dev case"))
}

// typedIn returns what a person said with a decision.
func typedIn(decision store.Entry, replaced string) string {
	if decision.Action != string(gate.EventRollBack) {
		return decision.Reason
	}
	if comment, ok := strings.CutPrefix(decision.Reason, "rolled back from "+replaced+": "); ok {
		return comment
	}
	return ""
}

// details are the facts that the summary leaves out, each under a label. Some may be empty.
func (e Event) details() [][2]string {
	d := e.Data
	if e.Type == config.EventRollback {
		return [][2]string{{"Score", d.Score.String()}, {"Rolled back by", d.Approver}, {"Comment", d.Comment}}
	}
	if e.Type == config.EventPromotion {
		d.Approver = cmp.Or(d.Approver, "nobody (it needed no person)")
	}
	if e.Type == config.EventDrift {
		d.Codes = nil
	}
	return [][2]string{
		{"Score", d.Score.String()}, {"Reasons", strings.Join(d.Codes, ", ")},
		{"Proposed by", d.Author}, {"Approved by", d.Approver}, {"Comment", d.Comment},
	}
}
