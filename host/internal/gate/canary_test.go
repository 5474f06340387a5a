package gate

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"
)

func TestJudgeCanary(t *testing.T) {
	hundred := Window{Calls: 100}
	for _, tt := range []struct {
		live, canary Served
		window       Window
		want         string
	}{
		{Served{}, Served{}, Window{}, "traffic better: canary_waiting"},
		{Served{900, 0, 0}, Served{99, 0, 0}, hundred, "traffic better: canary_waiting"},
		{Served{99, 0, 0}, Served{100, 0, 0}, hundred, "traffic better: canary_waiting"},
		{Served{900, 0, 0}, Served{100, 0, 0}, Window{100, time.Hour}, "traffic better: canary_waiting"},
		{Served{900, 0, 0}, Served{100, 1, 0}, hundred, "window_met better: canary_passed"},
		{Served{900, 0, 0}, Served{100, 2, 0}, hundred, "traffic_fail: canary_errors"},
		{Served{900, 90, 0}, Served{100, 14, 0}, hundred, "window_met better: canary_passed"},
		{Served{900, 90, 0}, Served{100, 0, 5}, hundred, "traffic_fail: canary_invalid_results"},
		{Served{90, 0, 0}, Served{10, 2, 0}, hundred, "traffic better: canary_waiting"},
		{Served{27, 0, 0}, Served{3, 3, 0}, hundred, "traffic_fail: canary_errors"},
		{Served{900, 900, 0}, Served{100, 100, 0}, hundred, "window_met better: canary_passed"},
		{Served{1, 0, 0}, Served{1, 1, 0}, Window{Calls: 1}, "traffic_fail: canary_errors"},
	} {
		if got := brief(JudgeCanary(Rates{Live: tt.live, Candidate: tt.canary}, tt.window, RouteBetter)); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestFisher(t *testing.T) {
	// Of the 70 ways to choose 4 of 8, one has all four failures, and 16 have three.
	if all, three := fisher(4, 4, 0, 4), fisher(3, 4, 1, 4); !near(all, 1.0/70) || !near(three, 17.0/70) {
		t.Errorf("got %v and %v", all, three)
	}
	if p := fisher(10, 100_000, 90_000, 900_000); p < 0.999 {
		t.Errorf("a far better canary gave p = %v", p)
	}
}

// Each simulated canary is judged after every tenth call, with a tenth of the calls
// and a window of 200.
func TestCanarySimulation(t *testing.T) {
	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	for _, tt := range []struct{ live, canary, least, most float64 }{
		{0.01, 0.01, 0, 0.04}, {0.1, 0.1, 0, 0.04}, {0.01, 0.05, 0.85, 1}, {0.1, 0.2, 0.93, 1},
	} {
		rejected := 0.0
		for range runs {
			if simulateCanary(random, tt.live, tt.canary) == EventTrafficFail {
				rejected++
			}
		}
		t.Logf("failing %g against %g: %.1f%% rejected", tt.canary, tt.live, 100*rejected/runs)
		if share := rejected / runs; share < tt.least || share > tt.most {
			t.Errorf("%+v: %v were rejected", tt, share)
		}
	}
}

func simulateCanary(random *rand.Rand, live, canary float64) (event Event) {
	var r Rates
	for ; event == ""; event = JudgeCanary(r, Window{Calls: 200}, RouteBetter).Event {
		for range 10 {
			served, failing := &r.Live, live
			if random.Float64() < 0.1 {
				served, failing = &r.Candidate, canary
			}
			if served.Calls++; random.Float64() < failing {
				served.Errors++
			}
		}
	}
	return event
}

func TestOneCanaryAtATime(t *testing.T) {
	if _, err := Next(Review, EventApprove, Facts{Canary: true, OtherCanary: "v2"}); !errors.Is(err, ErrTransition) {
		t.Errorf("a second canary gave %v", err)
	}
	if got := codes(NeedsPerson(Proposal{Architectural: true, Canary: true, OtherCanary: "v2"})); got != "canary_taken" {
		t.Errorf("a routine candidate got %q", got)
	}
}
