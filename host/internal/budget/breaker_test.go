package budget

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/host/internal/config"
)

func TestBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Breaker
		cfg, live := config.Breaker{Failures: 2, Cooldown: 5 * time.Minute}, "v1"
		call := Attempt{"alice", "t", []byte(`{"a":1,"b":2}`)}
		fail := func() { b.Failed(call, cfg, live) }
		want := func(what string, a Attempt, stopped bool) {
			t.Helper()
			if r := b.Check(a, cfg, func(string) string { return live }); (r != nil) != stopped {
				t.Fatalf("%s: got %v", what, r)
			}
		}
		fail()
		time.Sleep(lapse + time.Second)
		fail()
		want("failures far apart", call, false)
		fail()
		want("another spelling", Attempt{"alice", "t", []byte(`{ "b":2.0, "a":1 }`)}, true)
		want("another caller", Attempt{"bob", "t", call.Args}, false)
		want("another tool", Attempt{"alice", "u", call.Args}, false)
		want("other arguments", Attempt{"alice", "t", []byte(`{}`)}, false)

		time.Sleep(cfg.Cooldown)
		want("the probe", call, false)
		want("beside the probe", call, true)
		fail()
		time.Sleep(cfg.Cooldown - time.Second)
		want("after a failed probe", call, true)
		b.Succeeded(call)
		want("after a success", call, false)

		fail()
		fail()
		live = "v2"
		want("a new version", call, false)
	})
}

func TestABreakerForgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Breaker
		for i := range maxStreaks + 10 {
			b.Failed(Attempt{"alice", "t", fmt.Append(nil, i)}, config.Breaker{}, "")
		}
		if len(b.streaks) != maxStreaks {
			t.Errorf("it has %d streaks", len(b.streaks))
		}
		time.Sleep(lapse + time.Second)
		if b.suspects(Attempt{Caller: "alice", Tool: "t"}) || len(b.streaks)+len(b.count)+b.recent.Len() > 0 {
			t.Error("it keeps streaks that have lapsed")
		}
	})
}
