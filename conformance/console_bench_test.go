package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkConsoleWithAMillionCalls times `airlock status`, each page and each route that
// reads, in turns on a project with a thousand recorded calls and one with a million.
// Filling the second takes a minute or two, and 400 MB.
func BenchmarkConsoleWithAMillionCalls(b *testing.B) {
	projects := []*busyProject{newBusyProject(b, 1000), newBusyProject(b, 1_000_000)}
	measure := func(name string, do func(*busyProject) error) {
		b.Run(name, func(b *testing.B) {
			calls := []func() error{func() error { return do(projects[0]) }, func() error { return do(projects[1]) }}
			reportPair(b, "thousand", "million", inTurns(b, calls, func(call func() error) []time.Duration {
				return []time.Duration{timeCall(b, call)}
			}))
		})
	}
	measure("status", func(p *busyProject) error { return airlock(b, "-C", p.dir, "status").Run() })
	for _, path := range strings.Fields(consoleReads) {
		measure(strings.ReplaceAll(path, "/", "_"), func(p *busyProject) error {
			_, err := p.get(strings.Replace(path, "CALL", p.call, 1))
			return err
		})
	}
}

// consoleReads has, among the filters of calls, those that match none and so look at most.
const consoleReads = `
	ui/ ui/queue ui/versions/v1 ui/versions/v5 ui/tools/a ui/rate ui/log ui/calls ui/calls/CALL ui/calls?caller=nobody
	api/v1/overview api/v1/versions/v5 api/v1/tools/a/history api/v1/tools/a/corrections api/v1/queue api/v1/samples api/v1/log
	api/v1/calls?limit=1000 api/v1/calls/CALL api/v1/calls?version=v5 api/v1/calls?tool=a&caller=nobody
	api/v1/calls?errors&flagged&feedback api/v1/calls?errors&caller=nobody api/v1/calls?tool=a&feedback`

// busyProject has four tools, a candidate and samples to rate, and a console that runs.
type busyProject struct {
	b                  *testing.B
	dir, origin, token string
	call               string // the ID of one
	browser            *http.Client
}

func newBusyProject(b *testing.B, calls int) *busyProject {
	p := &busyProject{b: b, dir: b.TempDir()}
	writeFile(b, filepath.Join(p.dir, "airlock.yaml"), "tools: {a: {source: 1.wasm}, b: {source: 1.wasm}, c: {source: 1.wasm}, d: {source: 1.wasm}}")
	for _, answer := range []string{"1", "2"} {
		module := plugin(b, "", `(data (i32.const 0) "`+answer+`") (func (export "invoke") (call $emit (i32.const 0) (i32.const 1)))`)
		writeFile(b, filepath.Join(p.dir, answer+".wasm"), string(module))
	}
	runJSON(b, new(any), p.dir, "status")
	runJSON(b, new(any), p.dir, "propose", "a", "2.wasm")
	fill := exec.Command("go", "test", "../host/internal/store/storetest", "-run", "^$", "-bench", "Fill", "-benchtime", "1x",
		"-into", filepath.Join(p.dir, ".airlock"), "-calls", strconv.Itoa(calls))
	if out, err := fill.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	runJSON(b, new(any), p.dir, "rate", "--sample")
	p.logIn()
	var newest struct{ Calls []struct{ ID string } }
	list, err := p.get("api/v1/calls?limit=1")
	if err := errors.Join(err, json.Unmarshal(list, &newest)); err != nil {
		b.Fatal(err)
	}
	p.call = newest.Calls[0].ID
	return p
}

func (p *busyProject) logIn() {
	var made struct{ Token string }
	runJSON(p.b, &made, p.dir, "token", "create", "ada", "--role", "reviewer")
	p.token, p.origin = made.Token, strings.TrimSuffix(listening(p.b, airlock(p.b, "-C", p.dir, "--json", "ui")), "ui/")
	jar, _ := cookiejar.New(nil) // it cannot fail
	p.browser = &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	p.b.Cleanup(p.browser.CloseIdleConnections)
	response, err := p.browser.PostForm(p.origin+"ui/login", url.Values{"token": {p.token}})
	if err != nil {
		p.b.Fatal(err)
	}
	response.Body.Close()
}

func (p *busyProject) get(path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(p.b.Context(), http.MethodGet, p.origin+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	response, err := p.browser.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s: %.300s", path, response.Status, body)
	}
	return body, err
}
