package store

import (
	"regexp"
	"time"
)

// loggedAlarm is what the log's words say of an open alarm. Its message and version
// change while it is open, with no entry.
type loggedAlarm struct {
	tool, subject string
	Raised        time.Time `json:"raised"`
}

func (l loggedAlarm) label() string {
	if l.tool == "" {
		return "the alarm " + l.subject
	}
	return "the alarm " + l.subject + " of " + l.tool
}

// alarmSubject finds the start of a reason from logAlarm, up to the end of the code.
var alarmSubject = regexp.MustCompile(`^(?s:upstream .*?: )?[^:]*`)

func (a *audit) replayAlarm(e Entry) {
	switch e.Action {
	case "alarm":
		a.expect(loggedAlarm{e.Tool, alarmSubject.FindString(e.Reason), e.Time}, nil)
	case "clear":
		delete(a.rows, loggedAlarm{tool: e.Tool, subject: alarmSubject.FindString(e.Reason)}.label())
	}
}

func (a Alarm) asLogged() loggedAlarm {
	subject := a.Code
	if a.Upstream != "" {
		subject = "upstream " + a.Upstream + ": " + a.Code
	}
	return loggedAlarm{a.Tool, alarmSubject.FindString(subject), a.Raised}
}
