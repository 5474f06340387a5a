package conformance

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/airlock/airlock/host"
)

// wasiFolder makes the folder that plugins/wasi expects. Its listings are longer
// than Go's buffer, and than the 1,024 names that RemoveAll takes at a time.
func wasiFolder(t *testing.T) string {
	dir, files := t.TempDir(), map[string]string{"given.txt": "given", "link": "-> given.txt"}
	for i := range 1500 {
		files[fmt.Sprint("many/", i)] = ""
	}
	for i := range 80 {
		files[fmt.Sprintf("nested/%0200d/file", i)] = ""
	}
	fillFolder(t, dir, files)
	return dir
}

// contentsOf describes all that a folder holds, a line for each name.
func contentsOf(t *testing.T, dir string) string {
	var lines strings.Builder
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var data []byte
		if entry.Type().IsRegular() {
			data, err = os.ReadFile(filepath.Join(dir, name))
		}
		fmt.Fprintf(&lines, "%s %v %d %.100q\n", name, entry.Type(), len(data), data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines.String()
}

func reportLines(t *testing.T, output []byte) string {
	var lines []string
	if err := json.Unmarshal(output, &lines); err != nil || len(lines) == 0 {
		t.Fatalf("the report is %q: %v", output, err)
	}
	return strings.Join(lines, "\n") + "\n"
}

func wantSameLines(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%.3000s", what, udiff.Unified("want", "got", want, got))
	}
}

func TestABIFilesBehaveAsNativeOnes(t *testing.T) {
	native := wasiFolder(t)
	before := contentsOf(t, native)
	output, err := exec.Command("go", "run", "./plugins/wasi", native).CombinedOutput()
	if err != nil {
		t.Fatalf("running natively: %v\n%s", err, output)
	}
	want, after := reportLines(t, output), contentsOf(t, native)

	module, fuel := goPlugin(t, "wasi"), fuelBook{}
	eachMode(t, func(t *testing.T, m mode) {
		dir := wasiFolder(t)
		p := m.load(t, module, host.Spec{Grants: host.Grants{Write: map[string]string{"/dir": dir}}, Limits: host.Limits{Timeout: 2 * time.Minute}})

		dry := invoke(t, p, `"/dir"`, &host.CallOptions{DryRun: true, Seed: 7})
		wantSameLines(t, "the report of a dry run", reportLines(t, dry.Output), want)
		wantSameLines(t, "the folder after a dry run", contentsOf(t, dir), before)
		fuel.check(t, "a seeded call", dry.Fuel)

		live := invoke(t, p, `"/dir"`, nil)
		wantSameLines(t, "the report of a live call", reportLines(t, live.Output), want)
		wantSameLines(t, "the folder after a live call", contentsOf(t, dir), after)
	})
}
