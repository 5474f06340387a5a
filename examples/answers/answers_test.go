package answers_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/airlock/airlock/conformance/testbed"
)

// evaluation holds the fields that the test reads.
type evaluation struct {
	Cases, Passed, Queued int
	Scorers               []struct{ Cases int }
	Results               []struct{ Vetoed string }
	Against               struct{ Wins, Losses int }
}

// TestExample takes a copy of the example through the steps of its README.
func TestExample(t *testing.T) {
	dir, binary := testbed.Copy(t, "."), testbed.Airlock(t)
	t.Chdir(dir)
	airlock := func(exitCode int, line string) (e evaluation) {
		t.Helper()
		cmd := exec.Command(binary, strings.Fields(line+" --json")...)
		cmd.Stderr = t.Output()
		if out, err := cmd.Output(); cmd.ProcessState.ExitCode() != exitCode || json.Unmarshal(out, &e) != nil {
			t.Fatalf("airlock %s: got %v, want exit status %d and JSON:\n%.2000s", line, err, exitCode, out)
		}
		return e
	}

	first := airlock(0, "eval answer --critique --report report.html")
	if secondTier := first.Scorers[3]; first.Cases != 24 || first.Passed != 16 || first.Queued != 2 || secondTier.Cases != 6 {
		t.Errorf("eval: got %+v", first)
	}
	if page := read(t, "report.html"); !strings.Contains(page, "vetoed by citations") || !strings.Contains(page, "Critic rules") {
		t.Error("the page lacks the veto or the critic")
	}
	if e := airlock(1, "score corpus/elsewhere.jsonl --rubric answer"); e.Passed != 1 || e.Results[2].Vetoed != "citations" {
		t.Errorf("score: got %+v", e)
	}

	edit(t, "tools/answer.ts", "in|at|to|from", "in|at|to")
	if e := airlock(0, "eval answer --source tools/answer.ts --against live"); e.Against.Wins != 1 || e.Against.Losses != 1 {
		t.Errorf("against the live version: got %+v", e)
	}

	edit(t, "airlock.yaml", "# models:\n#   local", "models:\n  local")
	edit(t, "airlock.yaml", "# - {use: judge", "- {use: judge")
	airlock(0, "status") // which reads the file, and asks no model
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func edit(t *testing.T, path, from, to string) {
	t.Helper()
	text := read(t, path)
	if !strings.Contains(text, from) {
		t.Fatalf("%s does not hold %q", path, from)
	}
	must(t, os.WriteFile(path, []byte(strings.Replace(text, from, to, 1)), 0o666))
}
