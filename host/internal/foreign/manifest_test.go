package foreign

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	extism "github.com/extism/go-sdk"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/wasmtest"
	"github.com/airlock/airlock/host/internal/web"
)

func hashOf(module []byte) string { return fmt.Sprintf("%x", sha256.Sum256(module)) }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAManifestAsExtismWritesIt(t *testing.T) {
	module := []byte(header)
	text, err := json.Marshal(extism.Manifest{
		Wasm:   []extism.Wasm{extism.WasmFile{Path: "absent.wasm", Name: "lib"}, extism.WasmData{Data: module, Hash: hashOf(module)}},
		Memory: &extism.ManifestMemory{MaxPages: 2, MaxHttpResponseBytes: 100, MaxVarBytes: -1},
		Config: map[string]string{"k": "v"}, AllowedHosts: []string{"*"}, AllowedPaths: map[string]string{"ro:in": "/in", "out": "."}, Timeout: 1500,
	})
	if err != nil {
		t.Fatal(err)
	}
	m, err := ParseManifest("m.json", append([]byte("\uFEFF"), text...))
	if err != nil {
		t.Fatal(err)
	}
	want := Extras{
		Request: config.Allow{HTTP: []string{"*"}, Read: map[string]string{"/in": "in"}, Write: map[string]string{"/": "out"}},
		Limits:  Limits{Timeout: 1500 * time.Millisecond, Memory: 128 << 10, Response: 100}, Config: map[string]string{"k": "v"},
	}
	if got, err := m.Main.Read("", ""); err != nil || !bytes.Equal(got, module) || !reflect.DeepEqual(m.Extras, want) {
		t.Errorf("got %+v, %q, %v", m.Extras, got, err)
	}
}

const rustManifest = `{"wasm": [{"name": "main", "hash": null, "path": "a.wasm"}, {"path": "b.wasm", "name": "b"}],
	"memory": {"max": 1, "max_var_bytes": 0, "max_http_response_bytes": null}, "allowed_hosts": null, "allowed_paths": null, "timeout_ms": null}`

func TestRustsSpellings(t *testing.T) {
	m, err := ParseManifest("m.json", []byte(rustManifest))
	if err != nil || m.Main.Path != "a.wasm" || m.Limits != (Limits{Memory: 64 << 10, State: 1}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestABadManifestIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"name": "package.json"}`:                                                  "m.json:1: this is not an Extism manifest",
		"{\n\"wasm\": [],\n}":                                                       "m.json:3: invalid JSON",
		"{\"wasm\": [{\"path\": \"hsah\",\n\"hsah\": \"\"}]}":                       `m.json:2: unknown key "hsah" (did you mean "hash"?)`,
		"{\"wasm\": [{\"path\": \"a\"}],\n\n\"timeout_ms\": \"5s\"}":                "m.json:3: timeout_ms cannot be the JSON string",
		`{"wasm": [{"path": "a", "data": "AA=="}]}`:                                 "exactly one of",
		`{"wasm": [{"path": "a", "hash": "../../x"}]}`:                              "not a SHA-256",
		`{"wasm": [{"url": "https://example.com/a.wasm"}]}`:                         "add its SHA-256",
		`{"wasm": [{"url": "x", "method": "POST", "hash": "` + hashOf(nil) + `"}]}`: "GET only",
	} {
		_, err := ParseManifest("m.json", []byte(text))
		wantError(t, err, want)
	}
}

func TestModulesAreNotLinked(t *testing.T) {
	main := base64.StdEncoding.EncodeToString(wasmtest.Wat(t, `(module (import "lib" "f" (func)))`))
	m, err := ParseManifest("m.json", []byte(`{"wasm": [{"name": "lib", "path": "lib.wasm"}, {"data": "`+main+`"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	_, err = m.Main.Read("", "")
	wantError(t, err, `imports "f" from the module "lib", and Airlock links no modules`)
}

func TestWhereAPathLeads(t *testing.T) {
	dir, base := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{filepath.Join(base, "a.wasm"): header, filepath.Join(dir, "notes"): "private"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"a.wasm", `.\a.wasm`, filepath.Join(base, "a.wasm")} {
		if _, err := (Module{Path: path}).Read(dir, base); err != nil {
			t.Errorf("the operator's %s: %v", path, err)
		}
		if _, err := (Module{Path: path}).Read(dir, ""); err == nil {
			t.Errorf("a proposal's %s was read", path)
		}
	}
	_, err := Module{Path: "notes", Hash: hashOf(nil)}.Read(dir, "")
	wantError(t, err, "not a WebAssembly binary") // and its hash is not told
}

func TestFetch(t *testing.T) {
	var requests atomic.Int32
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.Header.Get("X-Key") != "k" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, header)
	}))
	defer files.Close()
	redirects := httptest.NewServer(http.RedirectHandler(files.URL, http.StatusFound))
	defer redirects.Close()
	cache, good := t.TempDir(), Module{URL: files.URL, Hash: hashOf([]byte(header)), Header: map[string]string{"X-Key": "k"}}
	fetch := func(granted *httptest.Server, m Module) error {
		_, err := Fetcher{Grants: web.Grants{Rules: []string{granted.Listener.Addr().String()}}, CacheDir: cache}.Fetch(t.Context(), m)
		return err
	}

	wantError(t, fetch(redirects, good), "denied")
	wantError(t, fetch(redirects, Module{URL: redirects.URL, Hash: good.Hash}), "denied")
	if requests.Load() != 0 {
		t.Error("a host that was not granted was reached")
	}
	wantError(t, fetch(files, Module{URL: files.URL, Hash: good.Hash}), "status 403")
	wantError(t, fetch(files, Module{URL: files.URL, Hash: hashOf(nil), Headers: good.Header}), "but the manifest says")
	for range 2 {
		if err := fetch(files, good); err != nil || requests.Load() != 3 {
			t.Errorf("after %d requests: %v", requests.Load(), err)
		}
	}
}

func FuzzParseManifest(f *testing.F) {
	f.Add([]byte(rustManifest))
	f.Add([]byte(`{"wasm":[{"data":"AGFzbQEAAAA="}],"allowed_paths":{"ro:a":"b"},"config":{"a":"b"},"x":1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseManifest("m.json", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.json") {
				t.Fatal(err)
			}
			return
		}
		if l := m.Limits; min(int64(l.Timeout), l.Memory, l.Response, l.State) < 0 {
			t.Fatalf("a limit is negative: %+v", l)
		}
	})
}
