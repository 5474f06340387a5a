// Package sdktest is a fake host, so that plain go test can run a plugin that
// uses capabilities:
//
//	func TestWeather(t *testing.T) {
//		h := sdktest.New(t)
//		h.HTTP = func(sdk.Request) (sdk.Response, error) {
//			return sdk.Response{Body: []byte(`{"celsius": 21}`)}, nil
//		}
//		got, err := weather(args{City: "Oslo"})
//		...
//	}
//
// The plugin runs as native code. No limit holds, package os reaches the real
// disk, and variables keep what a call wrote to them.
package sdktest

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/airlock/airlock/sdk"
	"github.com/airlock/airlock/sdk/internal/native"
)

// Host answers the functions of package sdk. Each field is a grant: while it is
// nil, its use fails with [sdk.ErrDenied].
type Host struct {
	// Config is what sdk.Config reads. It needs no grant.
	Config map[string]string
	// State is changed at once, even by a call that goes on to fail.
	State map[string][]byte
	// HTTP gets the method in capitals. A zero Status means 200.
	HTTP     func(sdk.Request) (sdk.Response, error)
	Complete func(sdk.Prompt) (string, error)
	Embed    func(model string, texts []string) ([][]float64, error)
	// Tools are by name. A result goes through JSON, as a real tool's does.
	Tools map[string]func(args json.RawMessage) (any, error)

	t     testing.TB
	mu    sync.Mutex // guards State and trace
	trace []sdk.Event
}

// New puts a Host in place until the test ends. A process has one at a time, so
// the test must not be parallel; a subtest may have a Host of its own.
func New(t testing.TB) *Host {
	t.Helper()
	h := &Host{t: t}
	previous := native.Current.Swap(new(native.Host(server{h})))
	t.Cleanup(func() { native.Current.Store(previous) })
	if previous != nil {
		if other := (*previous).(server).h.t.Name(); !strings.HasPrefix(t.Name()+"/", other+"/") {
			t.Fatalf("sdktest: %s is using the host too: remove t.Parallel from tests that call sdktest.New", other)
		}
	}
	return h
}

// Trace returns the events so far, as a scorer would get them. Logs also go to
// the test's own log.
func (h *Host) Trace() []sdk.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.trace)
}
