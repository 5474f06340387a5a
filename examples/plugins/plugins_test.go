package plugins_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/conformance/testbed"
)

// TestExamples takes a copy of the examples through the steps of their README.
func TestExamples(t *testing.T) {
	dir := testbed.Copy(t, ".")
	t.Setenv("PATH", filepath.Dir(testbed.Airlock(t))+string(os.PathListSeparator)+os.Getenv("PATH"))

	t.Run("spans", func(t *testing.T) { verify(t, dir, "spans", "cases/spans.jsonl") })
	t.Run("order", func(t *testing.T) {
		run(t, dir, "node", "--test", "order/index.test.mjs")
		verify(t, dir, "order", "cases/order.jsonl", "extism")
	})
	t.Run("iban", func(t *testing.T) {
		compile(t, dir)
		verify(t, dir, "iban.wasm", "cases/iban.jsonl")
		var report struct{ Score, Cases float64 }
		if err := json.Unmarshal(run(t, dir, "airlock", "eval", "iban", "--json"), &report); err != nil || report.Score != 1 || report.Cases != 3 {
			t.Errorf("eval: got %+v, %v", report, err)
		}
	})
}

func run(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// verify requires that every check passes, but for those that do not apply.
func verify(t *testing.T, dir, plugin, cases string, skipped ...string) {
	t.Helper()
	var report struct {
		Checks []struct{ Name, Status, Reason string }
	}
	if err := json.Unmarshal(run(t, dir, "airlock", "verify", plugin, "--cases", cases, "--json"), &report); err != nil || len(report.Checks) == 0 {
		t.Fatalf("got %+v, %v", report, err)
	}
	for _, c := range report.Checks {
		if c.Status != "pass" && !slices.Contains(skipped, c.Name) {
			t.Errorf("%+v", c)
		}
	}
}

// compile runs the README's own command.
func compile(t *testing.T, dir string) {
	t.Helper()
	probe := exec.Command("clang", "--target=wasm32-wasi", "-xc", "-o", filepath.Join(t.TempDir(), "probe.wasm"), "-")
	probe.Stdin = strings.NewReader("#include <stdio.h>\nint main(void) { return puts(\"\"); }")
	if out, err := probe.CombinedOutput(); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("clang cannot build for WASI here, and the README says what it needs: %v\n%s", err, out)
	}
	readme, err := os.ReadFile("README.md")
	command := regexp.MustCompile(`(?m)^clang .*`).Find(readme)
	if command == nil {
		t.Fatalf("the README has no clang command: %v", err)
	}
	run(t, dir, append(strings.Fields(string(command)), "-Werror")...)
}
