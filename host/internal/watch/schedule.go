package watch

import (
	"time"

	"github.com/airlock/airlock/host/internal/config"
)

const (
	// quietStart leaves a server's first minute to its clients.
	quietStart = time.Minute
	firstRetry = 15 * time.Second
)

// Due reports whether a job that last ran then is to run now, in a server that started
// then. However many times it has missed, one run makes up for them.
func Due(s config.Schedule, ran, started, now time.Time) bool {
	if now.Sub(started) < quietStart {
		return false
	}
	next := s.Next(ran)
	return !next.IsZero() && !next.After(now)
}

// Retry reports whether to compare versions again over a burst that raised an alarm.
// Each pause is as long as all before it, since an outage can last and a comparison
// can cost money.
func Retry(raised, compared, now time.Time) bool {
	return now.Sub(compared) >= max(firstRetry, compared.Sub(raised))
}
