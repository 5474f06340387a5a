package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// unserved matches the scenarios of features that Airlock does not serve.
var unserved = regexp.MustCompile(`^(tasks-.*|sep-2640-skills-.*|server-sse-polling|input-required-result-basic-list-roots)$`)

var scenarioLine = regexp.MustCompile(`(?m)^\S+ ([a-z0-9-]+): (\d+) passed, (\d+) failed$`)

// TestMCPSuite runs the official conformance suite on Airlock in front of the Go SDK's
// server for that suite. Four of its tools work only in a session, so it runs twice.
func TestMCPSuite(t *testing.T) {
	peer(t, "conformance")
	dir := t.TempDir()
	server := filepath.Join(dir, "everything-server")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", server, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	writeFile(t, filepath.Join(dir, "airlock.yaml"), fmt.Sprintf(`
mcpServers:
  newest: {command: %q, exclude: &asking [test_sampling, test_elicitation*]}
  session: {command: %[1]q, protocol: 2025-11-25, tools: *asking}`, server))
	url := frontOverHTTP(t, dir, 2)
	manual, err := os.ReadFile("../docs/upstreams.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, suite := range []string{"conformance", "conformance-next"} {
		out, err := runPeer(t, suite, "server", "--url", url, "--suite", "all") // it fails for the unserved
		var passed int
		for _, m := range scenarioLine.FindAllStringSubmatch(out, -1) {
			switch name := m[1]; {
			case unserved.MatchString(name):
			case m[2] == "0" || m[3] != "0":
				detail, _ := runPeer(t, suite, "server", "--url", url, "--scenario", name)
				t.Errorf("%s: %s\n%s", suite, m[0], detail)
			default:
				passed++
			}
		}
		if claim := regexp.MustCompile(fmt.Sprintf(`\| %d of %d \|`, passed, len(scenarioLine.FindAllString(out, -1)))); !claim.Match(manual) {
			_, summary, _ := strings.Cut(out, "SUMMARY")
			t.Errorf("%s: docs/upstreams.md does not say %s\n%s\n%v", suite, claim, summary, err)
		}
	}
}
