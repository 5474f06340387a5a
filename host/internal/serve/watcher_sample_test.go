package serve

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
)

func TestTheServerSamplesCallsOnSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, `t: {source: t.wasm, watch: false, ratings: {sample: 2, schedule: "@every 2m"}}`)
		f.Write("t.wasm", Answer("a"))
		c := f.start().connect(overStdio)
		for range 5 {
			c.ask(f.ctx, "t", Do("answer"))
		}
		for _, want := range []int{0, 2, 2} {
			if pass(100 * time.Second); len(Must(f.Samples(f.ctx, "t", false))) != want {
				t.Fatalf("want %d samples:\n%s", want, &f.log)
			}
		}
		f.log.Want(t, "outputs wait for airlock rate")
	})
}
