package address_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/conformance/testbed"
)

// result holds the fields that the test reads, of any command.
type result struct {
	ID, State, Version string
	Score              float64
}

// TestExample takes a copy of the example through the steps of its README.
func TestExample(t *testing.T) {
	dir, binary := testbed.Copy(t, "."), testbed.Airlock(t)
	airlock := func(exitCode int, args ...string) (r result) {
		t.Helper()
		cmd := exec.Command(binary, append(args, "-C", dir, "--json")...)
		cmd.Stderr = t.Output()
		out, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != exitCode || json.Unmarshal(out, &r) != nil {
			t.Fatalf("airlock %s: got %v, want exit status %d and JSON:\n%.2000s", strings.Join(args, " "), err, exitCode, out)
		}
		return r
	}

	first := airlock(1, "eval", "address") // under the threshold
	better := airlock(0, "propose", "address", "rewrites/better")
	if better.State != "shadow" {
		t.Fatalf("the rewrite is %s, want shadow", better.State)
	}

	airlock(2, "approve", better.ID) // no client has called it
	skipShadow(t, dir)
	airlock(0, "approve", better.ID)
	if live := airlock(0, "eval", "address"); live.Version != better.ID || live.Score <= first.Score {
		t.Errorf("after approval got %+v, want %s to score over %v", live, better.ID, first.Score)
	}

	airlock(0, "rollback", "address")
	if live := airlock(1, "eval", "address"); live != first {
		t.Errorf("after rollback got %+v, want %+v", live, first)
	}
}

func skipShadow(t *testing.T, dir string) {
	t.Helper()
	file := filepath.Join(dir, "airlock.yaml")
	text, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, []byte(strings.Replace(string(text), "calls: 20", "calls: 0", 1)), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}
