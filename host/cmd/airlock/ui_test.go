package main

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/serve"
	"github.com/airlock/airlock/host/internal/shadow/projecttest"
	"github.com/airlock/airlock/host/internal/term"
)

func TestServeGivesNoLinkToWhatIsNotATerminal(t *testing.T) {
	t.Setenv("AIRLOCK_CACHE", t.TempDir())
	p := projecttest.New(t, "t: {source: t.wasm}")
	p.Write("t.wasm", projecttest.Answer("1"))
	var log projecttest.Log
	server := serve.Start(t.Context(), p.Rollout, "test", slog.New(slog.DiscardHandler))
	defer server.Close()
	listener := projecttest.Must(serve.Listen(t.Context(), "127.0.0.1:0", nil))
	defer listener.Close()

	var out bytes.Buffer
	a := &app{stdout: term.New(&out), stderr: term.New(&out), json: true}
	projecttest.Check(a.announce(t.Context(), p.Rollout, server, listener, log.Logger()))
	if all := out.String() + log.String(); strings.Contains(all, "code=") || !strings.Contains(all, "airlock ui --link") || !strings.Contains(all, `/ui/"`) {
		t.Errorf("it wrote %s", all)
	}
}

// stopper ends a command once that has begun to print.
type stopper struct {
	printed bytes.Buffer
	stop    context.CancelFunc
}

func (s *stopper) Write(p []byte) (int, error) {
	s.stop()
	return s.printed.Write(p)
}

func TestUIGivesNoLinkToWhatIsNotATerminal(t *testing.T) {
	t.Setenv("AIRLOCK_CACHE", t.TempDir())
	p := projecttest.New(t, "t: {source: t.wasm}")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	out := &stopper{stop: stop}
	projecttest.Check((&app{stdout: term.New(out)}).serveConsole(ctx, p.Rollout, "127.0.0.1:0"))
	if all := out.printed.String(); strings.Contains(all, "code=") || !strings.Contains(all, "airlock ui --link --http 127.0.0.1:") {
		t.Errorf("it wrote %s", all)
	}
}
