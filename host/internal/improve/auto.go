package improve

import (
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

// Called reports whether the watch should start or resume a run after a cycle, which was
// under the threshold or not. Last is the tool's latest run, if it has one.
//
// Each run is bound by its limits however often it is resumed, and a new one waits for the
// cool-down, so the watch spends at most one budget in that time.
func Called(settings config.Improve, last store.Improvement, under bool, now time.Time) bool {
	if last.Auto && Unfinished(last) && last.Goal == settings.Goal {
		return true
	}
	return under && now.Sub(last.Updated) >= settings.Cooldown
}
