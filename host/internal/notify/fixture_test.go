package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/rollout"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/store"
)

func TestMain(m *testing.M) { Main(m) }

const tools = `t: {source: t.wasm, promote: {shadow: {calls: 0}}}, u: {source: u.wasm, promote: {shadow: {calls: 0}}}`

// fixture is a project whose tools t and u are live, as v1 and v2.
type fixture struct {
	*Project
	Outbox
	t *testing.T
}

func newFixture(t *testing.T, format string, args ...any) *fixture {
	f := &fixture{t: t, Project: New(t, tools)}
	f.Write("t.wasm", Answer("t1"))
	f.Write("u.wasm", Answer("u1"))
	Must(f.Rollout.Status(t.Context()))
	f.configure(format, args...)
	return f
}

// configure sets all of airlock.yaml but the tools, as a command that starts would find it.
func (f *fixture) configure(format string, args ...any) {
	f.save(config.FileName, "tools: {"+tools+"}\n"+fmt.Sprintf(format, args...))
	f.Outbox = Outbox{f.Rollout.Project.Store, Must(config.Load(f.Dir))}
	Must(f.Register(f.t.Context()))
}

func (f *fixture) save(name, text string) {
	Check(os.WriteFile(filepath.Join(f.Dir, name), []byte(text), 0o600))
}

// promote takes a rewrite that gives this answer through review.
func (f *fixture) promote(tool, answer, comment string) {
	Must(f.Approve(f.t.Context(), f.Candidate(tool, Answer(answer)), rollout.ApproveOptions{Comment: comment}))
}

// raise opens an alarm on t.
func (f *fixture) raise(code, message string) {
	f.update(func(tx *store.Tx) error {
		_, _, err := tx.SetAlarms([]store.Alarm{{Tool: "t", Code: code, Message: message}}, func(store.Alarm) bool { return false }, store.Act{Time: time.Now(), Actor: "watch"})
		return err
	})
}

func (f *fixture) update(write func(*store.Tx) error) { Check(f.Store.Update(f.t.Context(), write)) }

func (f *fixture) deliver() []error { return f.Deliver(f.t.Context(), OnlyDue) }

func (f *fixture) wantDelivered() {
	f.t.Helper()
	if errs := f.deliver(); len(errs) > 0 {
		f.t.Fatal(errs)
	}
}

func (f *fixture) status(i int) ReceiverStatus {
	return Must(f.Outbox.Status(f.t.Context())).Receivers[i]
}

// hook is a receiver on loopback.
type hook struct {
	*httptest.Server
	status atomic.Int64 // of its answers, unless it is 0

	mu  sync.Mutex
	got []request
}

type request struct {
	*http.Request
	body []byte
}

func newHook(t *testing.T) *hook {
	h := new(hook)
	h.Server = httptest.NewServer(h)
	t.Cleanup(h.Close)
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.got = append(h.got, request{r, body})
	if status := int(h.status.Load()); status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(status)
	} else if status != 0 {
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, r.URL.String(), status)
	}
}

// take returns the requests since it was last called.
func (h *hook) take() (got []request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	got, h.got = h.got, nil
	return got
}

func (r request) event() (e Event) {
	Check(json.Unmarshal(r.body, &e))
	return e
}

// want takes the requests, which must have these types and summaries.
func (h *hook) want(t *testing.T, want ...string) []request {
	t.Helper()
	requests := h.take()
	var got []string
	for _, r := range requests {
		got = append(got, r.event().Type+": "+r.event().Data.Summary)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the hook got %q, want %q", got, want)
	}
	return requests
}
