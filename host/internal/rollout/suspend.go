package rollout

import (
	"github.com/airlock/airlock/host/internal/rating"
)

// suspended says why no version of the tool may go live without a person, or nothing.
func (m *mover) suspended() (why string, err error) {
	alarms, err := m.tx.Alarms(m.v.Tool)
	for _, a := range alarms {
		if rating.Suspends(a.Code) {
			return "automatic promotion is suspended: ratings do not bear out the automatic score", nil
		}
	}
	return "", err
}
