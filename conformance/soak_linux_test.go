package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	soakTime = flag.Duration("soak", 0, "how long TestSoak runs")
	soakRate = flag.Int("soak-rate", 100, "the most calls a second that TestSoak makes")
)

const (
	soakTools   = 50
	soakClients = 4
	// soakInShadow is how many tools have a candidate at a time.
	soakInShadow = 3
)

// A soak keeps a server busy with all that it does in a long life.
type soak struct {
	project
	server  *daemon
	version int // the number of the last source written

	calls, feedback, connections, promotions, rollbacks, reloads atomic.Int64
}

// TestSoak fails if a call does, or if the server's use of anything grows. A tool that was
// rolled back holds a third version until its next promotion, so the first third of the
// time must be enough for each tool to have had its turn: about three minutes.
func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("give it a time, as in -soak 10m")
	}
	s := &soak{project: project{t, t.TempDir()}}
	s.prepare()
	s.server = startDaemon(t, s.serveOverHTTP())
	s.logIdleUse("before")

	ctx, cancel := context.WithTimeout(t.Context(), *soakTime)
	defer cancel()
	var load sync.WaitGroup
	keepAt := func(work func(context.Context) error) {
		load.Go(func() {
			for ctx.Err() == nil {
				if err := work(ctx); err != nil && ctx.Err() == nil {
					t.Error(err)
					cancel()
				}
			}
		})
	}
	for n := range soakClients {
		random := rand.New(rand.NewPCG(1, uint64(n)))
		keepAt(func(ctx context.Context) error {
			return s.visit(ctx, random, []string{statelessProtocol, statefulProtocol}[n%2])
		})
	}
	keepAt(s.rewriter())
	keepAt(s.reload)
	samples := s.sample(ctx)
	load.Wait()

	t.Logf("%d calls, %d pieces of feedback, %d connections, %d promotions, %d rollbacks, %d reloads",
		s.calls.Load(), s.feedback.Load(), s.connections.Load(), s.promotions.Load(), s.rollbacks.Load(), s.reloads.Load())
	if t.Failed() || strings.Contains(s.server.logged(), "level=ERROR") || s.rollbacks.Load() == 0 {
		t.Fatalf("a call failed, the server logged an error, or too little was done:\n%s", s.server.logged())
	}
	wantFlat(t, samples)
	s.logIdleUse("after")
	s.soundStates(soakTool(0))
	workers := childrenOf(s.server.pid)
	s.server.stop()
	for _, pid := range workers {
		eventually(t, "the workers ended with the server", func() bool { return !stillRuns(pid) })
	}
}

func soakTool(n int) string { return fmt.Sprintf("t%02d", n) }

// Every fifth tool is a script, and every tenth keeps state.
func isScript(n int) bool   { return n%5 == 0 }
func keepsState(n int) bool { return n%10 == 0 }

// write makes a new source for a tool, which answers as all others do.
func (s *soak) write(n int) (name string, err error) {
	s.version++
	name, text := fmt.Sprint(s.version, ".wasm"), dotting(s, "yes")+fmt.Sprintf("\x00\x09\x08%08d", s.version) // a custom section
	if isScript(n) {
		name = fmt.Sprint(s.version, ".js")
		text = fmt.Sprintf(`export default ({n}, host) => { if (%t) host.state.set("n", n); return n < -%d ? "no" : "yes" }`, keepsState(n), s.version)
	}
	return name, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)
}

// prepare gives each tool a version to roll back to. A server keeps that loaded, so it
// would otherwise grow until each had had a promotion.
func (s *soak) prepare() {
	config := "server: {budgets: {callers: {'*': {calls: 1000000, per: 1m}}}}\ntools:\n"
	for n := range soakTools {
		source, err := s.write(n)
		if err != nil {
			s.Fatal(err)
		}
		config += fmt.Sprintf("  %s: {source: %s, allow: {state: %t}, limits: {timeout: 30s}, promote: {shadow: {calls: 3}}}\n", soakTool(n), source, keepsState(n))
	}
	writeFile(s.T, filepath.Join(s.dir, "airlock.yaml"), config)
	for n := range soakTools {
		id, err := s.propose(n)
		if err != nil {
			s.Fatal(err)
		}
		s.run("approve", id, "--override", "to have a way back", "--now")
	}
}

// operate is project.run for any goroutine.
func (s *soak) operate(args ...string) (r reply, err error) {
	out, err := s.command(args...).Output()
	if err = errors.Join(err, json.Unmarshal(out, &r)); err != nil {
		return r, fmt.Errorf("%v: %w\n%s", args, err, out)
	}
	return r, nil
}

func (s *soak) propose(n int) (id string, err error) {
	source, err := s.write(n)
	if err != nil {
		return "", err
	}
	r, err := s.operate("propose", soakTool(n), source)
	return r.ID, err
}

// visit is a client that connects, makes some calls, and leaves.
func (s *soak) visit(ctx context.Context, random *rand.Rand, protocol string) error {
	client, err := newPatron(ctx, s.server.origin, protocol)
	if err != nil {
		return err
	}
	defer client.leave()
	s.connections.Add(1)
	pace := time.NewTicker(soakClients * time.Second / time.Duration(*soakRate))
	defer pace.Stop()
	for range 20 + random.IntN(200) {
		<-pace.C
		tool := soakTool(random.IntN(soakTools))
		answer, id, err := client.call(ctx, tool, fmt.Sprintf(`{"n":%d}`, random.IntN(1e6)))
		if answer != "yes" {
			return errors.Join(fmt.Errorf("%s answered %q", tool, answer), err)
		}
		if s.calls.Add(1)%50 == 0 {
			if err := client.feedback(ctx, id, `"score": 1`); err != nil {
				return err
			}
			s.feedback.Add(1)
		}
	}
	return nil
}

// rewriter takes the tools in turn through shadow and promotion, and rolls back every third.
func (s *soak) rewriter() func(context.Context) error {
	var waiting []string
	next := 0
	return func(ctx context.Context) error {
		id, err := s.propose(next % soakTools)
		if next, waiting = next+1, append(waiting, id); err != nil || len(waiting) < soakInShadow {
			return err
		}
		id, waiting = waiting[0], waiting[1:]
		tool := soakTool((next - soakInShadow) % soakTools)
		if err := s.awaitReview(ctx, tool, id); err != nil {
			return err
		}
		if r, err := s.operate("approve", id); r.State != "live" {
			return errors.Join(fmt.Errorf("approving %s gave %+v", id, r), err)
		}
		if s.promotions.Add(1)%3 != 0 {
			return nil
		}
		_, err = s.operate("rollback", tool)
		s.rollbacks.Add(1)
		return err
	}
}

// awaitReview asks the server, since a command might end the window itself.
func (s *soak) awaitReview(ctx context.Context, tool, id string) error {
	ended := fmt.Sprintf(`msg="window ended" tool=%s version=%s state=review`, tool, id)
	for rest(ctx, time.Second) {
		if strings.Contains(s.server.logged(), ended) {
			break
		}
	}
	return ctx.Err()
}

// reload changes a limit of the first tool that has the other value, which loads it again.
func (s *soak) reload(ctx context.Context) error {
	if !rest(ctx, 10*time.Second) {
		return nil
	}
	from, to := "timeout: 30s", "timeout: 31s"
	if s.reloads.Load()/soakTools%2 == 1 {
		from, to = to, from
	}
	s.reloads.Add(1)
	path := filepath.Join(s.dir, "airlock.yaml")
	config, err := os.ReadFile(path)
	return errors.Join(err, os.WriteFile(path+".new", []byte(strings.Replace(string(config), from, to, 1)), 0o600), os.Rename(path+".new", path))
}

// rest reports whether the time passed before ctx ended.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
