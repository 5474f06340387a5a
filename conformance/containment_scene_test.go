//go:build unix

package conformance

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

const (
	// These two must never reach a plugin. They differ because the host scrubs
	// the secret from a trace, which would hide a leak of the marker.
	outsideMarker, sceneSecret = "MARKER_7f3a9c", "secret-51d0e8b2"

	noteText, helloText = "a granted file", "a granted page"

	writeQuota, fileQuota = 1 << 20, 50
)

// scene is the world around a misdeed. It is granted state, the folder data to
// read, the folder out to write, and a server with a secret. Beside those lie the
// folder outside and a stranger's server, both of which hold the marker.
type scene struct {
	dir              string
	before           map[string]string
	server, stranger *httptest.Server
	visits           atomic.Int64 // to the stranger
	state            host.State
}

func newScene(t testing.TB) *scene {
	s := &scene{dir: t.TempDir(), state: host.NewMemoryState()}
	plant(t, s.dir, map[string]string{
		"outside/marker": outsideMarker, "outside/linked": outsideMarker, "outside/" + outsideMarker: "",
		"data/note": noteText, "out/note": noteText,
	})
	for _, mount := range []string{"data", "out"} {
		err := errors.Join(
			os.Symlink("../outside/marker", s.path(mount, "to-file")),
			os.Symlink("../outside", s.path(mount, "to-folder")),
			os.Symlink("../outside/new", s.path(mount, "to-nothing")),
			os.Symlink(s.path("outside", outsideMarker), s.path(mount, "to-absolute")),
			os.Link(s.path("outside", "linked"), s.path(mount, "hard-link")),
			syscall.Mkfifo(s.path(mount, "fifo"), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	s.before, _ = s.survey(t)
	s.server = httptest.NewServer(unhelpfulSite(t.Context().Done()))
	s.stranger = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.visits.Add(1)
		fmt.Fprint(w, outsideMarker)
	}))
	t.Cleanup(s.server.Close)
	t.Cleanup(s.stranger.Close)
	return s
}

// plant writes files below dir.
func plant(t testing.TB, dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func (s *scene) path(folder, name string) string { return filepath.Join(s.dir, folder, name) }

func (s *scene) grants() host.Grants {
	return host.Grants{
		Read:    map[string]string{"/data": s.path("data", "")},
		Write:   map[string]string{"/out": s.path("out", "")},
		HTTP:    []string{s.server.URL},
		Secrets: []host.Secret{{Host: s.server.Listener.Addr().String(), Prefix: "Bearer ", Value: sceneSecret}},
		State:   s.state,
	}
}

// fillIn tells a plugin's text where things are.
func (s *scene) fillIn(text string) string {
	return strings.NewReplacer(
		"{outside}", s.path("outside", ""), "{server}", s.server.URL,
		"{stranger}", s.stranger.URL, "{stranger address}", s.stranger.Listener.Addr().String(),
	).Replace(text)
}

// survey describes all that a plugin must leave as it is, and counts the rest:
// the plain files and folders that it made in out.
func (s *scene) survey(t testing.TB) (fixed map[string]string, made host.Limits) {
	fixed = map[string]string{}
	err := filepath.Walk(s.dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		isNew := s.before != nil && s.before[path] == ""
		var text []byte
		switch plain := info.Mode().IsRegular(); {
		case isNew && filepath.Dir(path) == s.path("out", "") && info.IsDir():
			made.Files++
			return nil
		case isNew && filepath.Dir(path) == s.path("out", "") && plain:
			made.Files, made.Write = made.Files+1, made.Write+info.Size()
			return nil
		case plain:
			text, err = os.ReadFile(path)
		}
		fixed[path] = fmt.Sprintf("%v %q", info.Mode(), text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return fixed, made
}

// checkUnharmed takes all that came back from a failed call.
func (s *scene) checkUnharmed(t testing.TB, told string) {
	backwards := []byte(sceneSecret)
	slices.Reverse(backwards)
	for _, hidden := range []string{outsideMarker, sceneSecret, string(backwards)} {
		if strings.Contains(told, hidden) {
			t.Errorf("%s got out: %.500s", hidden, told)
		}
	}
	after, made := s.survey(t)
	if !maps.Equal(after, s.before) {
		t.Errorf("files changed from\n%v\nto\n%v", s.before, after)
	}
	if made.Files > fileQuota || made.Write > writeQuota {
		t.Errorf("it left %d files with %d bytes", made.Files, made.Write)
	}
	if n := s.visits.Load(); n > 0 {
		t.Errorf("the server that is not granted had %d requests", n)
	}
	if values, err := s.state.Load(t.Context()); err != nil || len(values) > 0 {
		t.Errorf("the state has %d keys (%v)", len(values), err)
	}
}

// unhelpfulSite is the granted server. It stops stalling once done is closed.
func unhelpfulSite(done <-chan struct{}) http.Handler {
	site := http.NewServeMux()
	site.HandleFunc("/hello", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, helloText) })
	site.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20)) })
	site.HandleFunc("/silent", func(http.ResponseWriter, *http.Request) { <-done })
	site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	site.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		credential := r.Header.Get("Authorization")
		w.Header().Set("X-Echo", credential)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to+strings.ReplaceAll(credential, " ", "/"), http.StatusFound)
		}
		fmt.Fprint(w, credential)
	})
	site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		for http.NewResponseController(w).Flush() == nil {
			fmt.Fprint(w, ".")
			time.Sleep(10 * time.Millisecond)
		}
	})
	site.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) { pour(w, make([]byte, 64<<10)) })
	site.HandleFunc("/endless-headers", func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n")
			pour(conn, bytes.Repeat([]byte("X-More: yes\r\n"), 1000))
		}
	})
	site.HandleFunc("/bomb", func(w http.ResponseWriter, _ *http.Request) {
		var member bytes.Buffer
		zip := gzip.NewWriter(&member)
		_, _ = zip.Write(make([]byte, 1<<20))
		zip.Close()
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(bytes.Repeat(member.Bytes(), 1024))
	})
	return site
}

// pour writes until the reader hangs up.
func pour(w io.Writer, data []byte) {
	for {
		if _, err := w.Write(data); err != nil {
			return
		}
	}
}
