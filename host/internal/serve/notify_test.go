package serve

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
)

func TestTheServerTellsOfASpentBudgetAndOfAnothersPromotion(t *testing.T) {
	var got Log
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&got, r.Body) }))
	defer hook.Close()
	synctest.Test(t, func(t *testing.T) {
		f := withYAML(t, "tools: {t: {source: t.wasm, budget: {per: 24h, calls: 1}}}\nnotify: {url: %s}", hook.URL).start(Answer("one"))
		c := f.connect(overStdio)
		for range 5 {
			c.ask(t.Context(), "t", Do("private"))
		}
		f.Promote(f.Candidate("t", Answer("two")))
		pass(time.Second)
		got.Want(t, "A budget is spent: tool t has used its 1 call for this 24h (tools.t.budget.calls)")
		got.Want(t, "t v2 is live, in place of v1")
		if bodies := got.String(); strings.Count(bodies, `"type"`) != 2 || strings.Contains(bodies, "private") {
			t.Errorf("the hook got %s", bodies)
		}
	})
}
