package gate

import (
	"reflect"
	"testing"
	"time"
)

func TestJudgeShadow(t *testing.T) {
	window, ten := Window{Calls: 10, Duration: time.Hour}, Window{Calls: 10}
	for _, tt := range []struct {
		traffic Traffic
		window  Window
		route   Route
		want    string
	}{
		{Traffic{Calls: 10, Elapsed: time.Hour, Disagreements: 2}, window, RouteBetter, "window_met better: shadow_passed"},
		{Traffic{Calls: 9, Elapsed: time.Hour}, window, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Calls: 99, Elapsed: time.Minute}, window, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Elapsed: 99 * time.Hour}, Window{Duration: time.Hour}, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{}, Window{}, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Calls: 1}, Window{Calls: 1}, RouteFaster, "window_met faster: shadow_passed"},
		{Traffic{Calls: 1, Disagreements: 1}, window, RouteFaster, "traffic_fail: shadow_disagreement"},
		{Traffic{Calls: 5, LiveErrors: 2, CandidateErrors: 2}, Window{Calls: 5}, RouteBetter, "window_met better: shadow_passed"},
		{Traffic{Calls: 5, LiveErrors: 2, CandidateErrors: 3}, window, RouteOverride, "traffic_fail: shadow_errors"},
		{Traffic{Calls: 5, LiveErrors: 2, CandidateInvalid: 1}, window, RouteBetter, "traffic_fail: shadow_invalid_results"},

		{Traffic{Calls: 10, Disagreements: 3}, window, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Calls: 10, Disagreements: 3}, ten, RouteBetter, "traffic_doubt better: shadow_diverged shadow_passed"},
		{Traffic{Calls: 10, DifferentWrites: 1}, ten, RouteFaster, "traffic_doubt faster: shadow_writes shadow_passed"},
		{Traffic{Calls: 10, CandidateEmpty: 1, LiveEmpty: 1}, ten, RouteBetter, "window_met better: shadow_passed"},
		{Traffic{Calls: 10, CandidateEmpty: 1}, ten, RouteBetter, "traffic_doubt better: shadow_empty shadow_passed"},
		{Traffic{Calls: 10, Scored: 10, LiveScore: 9, CandidateScore: 9 - 1e-12}, ten, RouteBetter, "window_met better: shadow_passed"},
		{Traffic{Calls: 10, Scored: 10, LiveScore: 9, CandidateScore: 8.9}, ten, RouteBetter, "traffic_doubt better: shadow_score_fell shadow_passed"},
		{Traffic{Calls: 10, Unscored: 1}, ten, RouteBetter, "traffic_doubt better: shadow_unscored shadow_passed"},
		{Traffic{Calls: 10, DifferentWrites: 9, CandidateErrors: 1}, ten, RouteBetter, "traffic_fail: shadow_errors"},

		{Traffic{Calls: 8, Incomparable: 2}, ten, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Calls: 10, Incomparable: 2}, ten, RouteBetter, "window_met better: shadow_passed"},
		{Traffic{Calls: 7, Incomparable: 3}, ten, RouteBetter, "traffic_doubt better: shadow_incomparable"},
		{Traffic{Incomparable: 9}, ten, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Incomparable: 10}, ten, RouteBetter, "traffic_doubt better: shadow_incomparable"},
		{Traffic{Incomparable: 10}, window, RouteBetter, "traffic better: shadow_waiting"},
		{Traffic{Dropped: 99}, ten, RouteBetter, "traffic better: shadow_waiting"},
	} {
		if got := brief(JudgeShadow(tt.traffic, tt.window, Tolerance{0.2, 0.2}, tt.route)); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
	if !(Window{}).Off() || (Window{Calls: 1}).Off() || (Window{Duration: 1}).Off() {
		t.Error("only the empty window should turn shadow off")
	}
}

func TestTrafficAddsEveryCount(t *testing.T) {
	var more, sum Traffic
	for _, field := range reflect.ValueOf(&more).Elem().Fields() {
		field.Set(reflect.ValueOf(1).Convert(field.Type()))
	}
	sum.Add(more)
	if more.Elapsed = 0; sum != more {
		t.Errorf("got %+v", sum)
	}
}
