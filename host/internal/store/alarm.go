package store

import (
	"slices"
	"time"
)

// Alarm is something wrong that a person should see. It stays open until its
// cause has gone. Its message may quote a plugin or an upstream, so escape it.
type Alarm struct {
	Tool     string    `json:"tool,omitempty"`     // as it is served; empty for a whole upstream
	Upstream string    `json:"upstream,omitempty"` // set if it is about what that server lists
	Code     string    `json:"code"`
	Version  string    `json:"version,omitempty"`
	Message  string    `json:"message"`
	Raised   time.Time `json:"raised"`
}

const alarmColumns = `tool, upstream, code, version, message, raised`

func (a *Alarm) columns() []any {
	return []any{&a.Tool, &a.Upstream, &a.Code, &a.Version, &a.Message, timeColumn{&a.Raised}}
}

func (a Alarm) same(b Alarm) bool {
	return a.Tool == b.Tool && a.Upstream == b.Upstream && a.Code == b.Code
}

// Alarms returns the open alarms of a tool, or all if tool is empty, oldest first.
func (tx *Tx) Alarms(tool string) ([]Alarm, error) {
	return all(tx, (*Alarm).columns, `SELECT `+alarmColumns+` FROM alarms WHERE $1 IN ('', tool) ORDER BY raised, upstream, tool, code`, tool)
}

// SetAlarms takes the result of a check: it opens those found, and clears the
// others that the check looked for. Only what opens or clears is logged and
// returned; an alarm that stays open keeps its time and gets the new message.
func (tx *Tx) SetAlarms(found []Alarm, looked func(Alarm) bool, act Act) (raised, cleared []Alarm, err error) {
	open, err := tx.Alarms("")
	if err != nil {
		return nil, nil, err
	}
	for _, a := range open {
		if looked(a) && !slices.ContainsFunc(found, a.same) {
			if err := tx.clearAlarm(a, act); err != nil {
				return nil, nil, err
			}
			cleared = append(cleared, a)
		}
	}
	for _, a := range found {
		a.Raised = act.Time.UTC()
		err := tx.exec(`INSERT INTO alarms (`+alarmColumns+`) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (tool, upstream, code) DO UPDATE SET version = $4, message = $5`,
			a.Tool, a.Upstream, a.Code, a.Version, a.Message, timeText(a.Raised))
		if err == nil && !slices.ContainsFunc(open, a.same) {
			open, raised = append(open, a), append(raised, a)
			err = tx.logAlarm(a, act, "alarm", a.Code+": "+a.Message)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return raised, cleared, nil
}

func (tx *Tx) clearAlarm(a Alarm, act Act) error {
	if err := tx.exec(`DELETE FROM alarms WHERE tool = $1 AND upstream = $2 AND code = $3`, a.Tool, a.Upstream, a.Code); err != nil {
		return err
	}
	return tx.logAlarm(a, act, "clear", a.Code)
}

func (tx *Tx) logAlarm(a Alarm, act Act, action, reason string) error {
	if act.Action, act.Reason = action, reason; a.Upstream != "" {
		act.Reason = "upstream " + a.Upstream + ": " + reason
	}
	return tx.append(Entry{Act: act, Tool: a.Tool, Version: a.Version}, record{})
}
