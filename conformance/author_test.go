package conformance

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/conformance/registrytest"
)

// TestAuthorsPath runs the commands of docs/plugins.md as they are written, and then
// alters the package that they made.
func TestAuthorsPath(t *testing.T) {
	registry, user := registrytest.Start(t), newcomerWithQuickJS(t)
	commands := commandsOfSection(t, "../docs/plugins.md", "From nothing to a signed scorer")
	user.succeeds(strings.ReplaceAll(commands, "localhost:5000", registry.Host), "0.750")
	user.succeeds("cat consumer/airlock.lock", "/scorers/overlap:1.0.0 sha256:")

	// A byte changes in the registry, and somebody with an empty cache runs the project.
	data, err := os.ReadFile(filepath.Join(user.dir, "overlap.airpkg"))
	if err != nil {
		t.Fatal(err)
	}
	blob := registry.BlobPath(fmt.Sprintf("sha256:%x", sha256.Sum256(data)))
	data[len(data)/2]++
	if err := os.WriteFile(blob, data, 0o600); err != nil {
		t.Fatal(err)
	}
	user.isRefused(`AIRLOCK_CACHE="$HOME/empty" airlock -C consumer eval headline`, "damaged or was altered")

	// A package that is whole, but is not the one that the author signed.
	user.isRefused(`cp -R consumer second
		airlock pack overlap --version 1.0.1 -o second/other.airpkg
		cp overlap.airpkg.minisig second/other.airpkg.minisig
		sed 's|oci://.*|other.airpkg|' consumer/airlock.yaml > second/airlock.yaml
		airlock -C second eval headline`, "altered after it was signed")

	registry.Stop()
	user.succeeds("airlock -C consumer eval headline", "0.750")
}

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

func commandsOfSection(t *testing.T, page, title string) (commands string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(text), "\n## "+title+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range shellBlock.FindAllStringSubmatch(section, -1) {
		commands += block[1]
	}
	if commands == "" {
		t.Fatalf("%s has no commands under %q", page, title)
	}
	return commands
}

// A newcomer has airlock on PATH, an empty home and an empty working folder.
type newcomer struct {
	t   *testing.T
	dir string
	env []string
}

// newcomerWithQuickJS shares two things with this machine, to save time and a
// download: Go's build cache, and QuickJS.
func newcomerWithQuickJS(t *testing.T) newcomer {
	t.Helper()
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	var quickJS struct{ Path string }
	said, err := airlock(t, "runtime", "add", "js", "--json").Output()
	if err != nil || json.Unmarshal(said, &quickJS) != nil {
		t.Fatalf("getting QuickJS: %v\n%s", err, said)
	}
	home := t.TempDir()
	n := newcomer{t: t, dir: t.TempDir(), env: []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GOPROXY=off", "GOCACHE=" + strings.TrimSpace(string(goCache)), "QUICKJS=" + quickJS.Path,
	}}
	n.succeeds(`airlock runtime add js --from "$QUICKJS"`, home)
	return n
}

func (n newcomer) succeeds(commands, want string) {
	n.t.Helper()
	n.run(commands, 0, want)
}

func (n newcomer) isRefused(commands, want string) {
	n.t.Helper()
	n.run(commands, 2, want)
}

func (n newcomer) run(commands string, exitCode int, want string) {
	n.t.Helper()
	cmd := exec.CommandContext(n.t.Context(), "sh", "-ec", commands)
	cmd.Dir, cmd.Env = n.dir, n.env
	if said, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exitCode || !strings.Contains(string(said), want) {
		n.t.Fatalf("%s\ngave %v, want exit code %d and %q in:\n%s", commands, err, exitCode, want, said)
	}
}
