package improve

import (
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

func TestWhenARunStops(t *testing.T) {
	limits := config.Improve{Rounds: 10, Time: time.Hour, Target: 0.3, Plateau: 4}
	const score, speed = config.GoalScore, config.GoalSpeed
	for _, c := range []struct {
		run  store.Improvement
		at   position
		want string
	}{
		{store.Improvement{Goal: score, Rounds: 9, Stale: 3, Elapsed: time.Hour - 1}, position{score: 0.29}, ""},
		{store.Improvement{Goal: score, Rounds: 10}, position{}, StopRounds},
		{store.Improvement{Goal: score, Stale: 4}, position{}, StopPlateau},
		{store.Improvement{Goal: score, Elapsed: time.Hour}, position{}, StopTime},
		{store.Improvement{Goal: score, Rounds: 10}, position{score: 0.3 - 1e-12}, StopTarget},
		{store.Improvement{Goal: score, Rounds: 10}, position{refusal: ending{stop: StopCost}}, StopCost},
		{store.Improvement{Goal: score}, position{splitSpent: true}, StopSplitSpent},
		{store.Improvement{Goal: speed}, position{score: 1, splitSpent: true}, ""},
	} {
		if got := due(limits, c.run, c.at); got.stop != c.want {
			t.Errorf("%+v at %+v: got %q, want %q", c.run, c.at, got.stop, c.want)
		}
	}
	if got := due(config.Improve{Rounds: 10, Target: 1}, store.Improvement{Stale: 9, Elapsed: time.Hour}, position{}); got.stop != "" {
		t.Errorf("it stopped on %s, which has no limit", got.stop)
	}
}

func TestHowLongAnOutageIsWaitedOut(t *testing.T) {
	for answered, want := range map[bool]time.Duration{false: time.Second, true: 6*time.Minute + 11*time.Second} {
		var total time.Duration
		for outages, goOn := 1, true; goOn; outages++ {
			var pause time.Duration
			pause, goOn = pauseAfter(outages, answered)
			total += pause
		}
		if total != want {
			t.Errorf("answered %v: %v, want %v", answered, total, want)
		}
	}
}

func TestWhenTheWatchCallsForARun(t *testing.T) {
	now, settings := time.Now(), config.Improve{Goal: config.GoalScore, Cooldown: time.Hour}
	last := func(auto bool, stop string, ago time.Duration) store.Improvement {
		return store.Improvement{ID: "i1", Goal: config.GoalScore, Auto: auto, Stop: stop, Updated: now.Add(-ago)}
	}
	for name, c := range map[string]struct {
		last        store.Improvement
		under, want bool
	}{
		"the first":             {store.Improvement{}, true, true},
		"a good cycle":          {store.Improvement{}, false, false},
		"cooling down":          {last(true, StopCost, time.Minute), true, false},
		"cooled down":           {last(true, StopCost, time.Hour), true, true},
		"its own, interrupted":  {last(true, StopInterrupted, 0), false, true},
		"its own, killed":       {last(true, "", 0), true, true},
		"the operator's, fresh": {last(false, StopInterrupted, 0), true, false},
	} {
		if got := Called(settings, c.last, c.under, now); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
