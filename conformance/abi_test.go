package conformance

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/airlock/airlock/host"
)

// expectation is how a call should end.
type expectation struct {
	output  string
	failure string // the start of "code: message"; empty for success
	log     []string
}

// missed says how an ending falls short. The stock host has no codes, and words
// of its own, so there any failure will do.
func (want expectation) missed(got ending, stock bool) (faults []string) {
	if (got.err != nil) != (want.failure != "") || !stock && !strings.HasPrefix(got.failure(), want.failure) {
		faults = append(faults, fmt.Sprintf("the failure is %q, want %q", got.failure(), want.failure))
	}
	if got.output != want.output {
		faults = append(faults, fmt.Sprintf("the output is %.200q, want %.200q", got.output, want.output))
	}
	if !slices.Equal(got.log, want.log) {
		faults = append(faults, fmt.Sprintf("the log is %q, want %q", got.log, want.log))
	}
	return faults
}

func reportFaults(t *testing.T, faults []string) {
	t.Helper()
	for _, fault := range faults {
		t.Error(fault)
	}
}

// judgeStock wants no faults of the stock host, unless there is a reason why it
// differs. Then it wants some, so that the reason cannot outlive the difference.
func judgeStock(t *testing.T, reason string, faults []string) {
	t.Helper()
	if reason == "" {
		reportFaults(t, faults)
	} else if len(faults) == 0 {
		t.Errorf("the stock host passes, though it is said to differ: %s", reason)
	}
}

// fuelBook sees that a call takes the same fuel in each mode.
type fuelBook map[string]int64

func (b fuelBook) check(t *testing.T, call string, fuel int64) {
	t.Helper()
	if first, ok := b[call]; fuel <= 0 || ok && fuel != first {
		t.Errorf("%s took %d fuel, and %d in the mode before", call, fuel, first)
	}
	b[call] = fuel
}

// stage is what scripts run against.
type stage struct {
	dir, granted, other string // a folder, and the addresses of two servers
	running             script
	checked             int
	faults              []string
}

func newStage(t *testing.T) *stage {
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("X-Word"), orPanic(io.ReadAll(r.Body)))
	})
	mux.HandleFunc("/teapot", func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), http.Header{"X-Pot": strings.Split(r.URL.RawQuery, "&"), "Date": nil, "Content-Length": nil})
		w.WriteHeader(http.StatusTeapot)
	})
	mux.HandleFunc("/hang-up", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	serve := func() string {
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	return &stage{dir: t.TempDir(), granted: serve(), other: serve()}
}

func (s *stage) spec() host.Spec {
	return host.Spec{
		Config: map[string]string{"colour": "green", "empty": ""},
		Grants: host.Grants{
			HTTP: []string{s.granted}, Write: map[string]string{"/dir": s.dir}, State: host.NewMemoryState(),
			Funcs: []host.Func{
				{Name: "same_number", Do: func(_ context.Context, n, got, want int64) error { return s.same(n, got, want) }},
				{Name: "same_text", Do: func(_ context.Context, n int64, got, want string) error { return s.same(n, got, want) }},
			},
		},
	}
}

func (s *stage) same(check int64, got, want any) error {
	if s.checked++; got != want {
		s.faults = append(s.faults, fmt.Sprintf("%s: got %#v, want %#v", s.running.checks[check], got, want))
	}
	return nil
}

// run puts the folder back as files.txtar describes it, and runs a script.
func (s *stage) run(t *testing.T, call caller, sc script, stock bool) (got ending, faults []string) {
	for _, entry := range orPanic(os.ReadDir(s.dir)) {
		if err := os.RemoveAll(filepath.Join(s.dir, entry.Name())); err != nil {
			t.Fatal(err)
		}
	}
	fillFolder(t, s.dir, map[string]string{"a.txt": "0123456789", "sub/x": "", "sub/y": "", "link": "-> a.txt"})
	s.running, s.checked, s.faults = sc, 0, nil
	got = call(sc.name, sc.input)
	if s.checked != len(sc.checks) {
		s.faults = append(s.faults, fmt.Sprintf("it made %d of its %d checks", s.checked, len(sc.checks)))
	}
	return got, append(s.faults, sc.missed(got, stock)...)
}

// fillFolder makes files, and symlinks of those whose text is "-> target".
func fillFolder(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	var plain txtar.Archive
	for name, text := range files {
		if target, ok := strings.CutPrefix(text, "-> "); !ok {
			plain.Files = append(plain.Files, txtar.File{Name: name, Data: []byte(text)})
		} else if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := txtar.Write(&plain, dir); err != nil {
		t.Fatal(err)
	}
}

func TestABIFunctions(t *testing.T) {
	s, a := newStage(t), newAssembler(t)
	text := readABIFile(t, "extism.txtar")
	for _, name := range []string{"wasi.txtar", "files.txtar"} {
		text += string(txtar.Format(&txtar.Archive{Files: txtar.Parse([]byte(readABIFile(t, name))).Files}))
	}
	scripts, module := a.assemble(strings.NewReplacer("$GRANTED", "http://"+s.granted, "$OTHER", "http://"+s.other).Replace(text))
	if len(a.unused) > 0 {
		t.Errorf("no script calls %v", slices.Sorted(maps.Keys(a.unused)))
	}

	fuel := fuelBook{}
	eachMode(t, func(t *testing.T, m mode) {
		live, seeded := m.caller(t, module, s.spec(), nil), m.caller(t, module, s.spec(), &host.CallOptions{Seed: 7})
		for _, sc := range scripts {
			t.Run(sc.name, func(t *testing.T) {
				_, faults := s.run(t, live, sc, false)
				got, seededFaults := s.run(t, seeded, sc, false)
				reportFaults(t, append(faults, seededFaults...))
				fuel.check(t, sc.name, got.fuel)
			})
		}
	})
	t.Run("stock", func(t *testing.T) {
		call := stockCaller(t, module, s.spec())
		for _, sc := range scripts {
			if !strings.HasPrefix(sc.stock, "unchecked") {
				t.Run(sc.name, func(t *testing.T) {
					_, faults := s.run(t, call, sc, true)
					judgeStock(t, sc.stock, faults)
				})
			}
		}
	})
}
