package tickets_test

import (
	"bytes"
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
	Output, Live  string
	Score         float64
	Cases, Errors int
	Gain          bool
}

// TestExample takes a copy of the example through the steps of its README.
func TestExample(t *testing.T) {
	binary := testbed.Airlock(t)
	if made, err := exec.Command(testbed.Build(t, "./generate")).Output(); err != nil || !bytes.Equal(made, read(t, "corpus/tickets.jsonl")) {
		t.Errorf("the corpus is not what ./generate prints: %v", err)
	}
	dir := copyExample(t, testbed.StandIn(t, testbed.Build(t, "./standin")))
	airlock := func(args ...string) (r result) {
		t.Helper()
		cmd := exec.Command(binary, append(args, "-C", dir, "--json")...)
		cmd.Stderr = t.Output()
		out, err := cmd.Output()
		if err != nil || json.Unmarshal(out, &r) != nil {
			t.Fatalf("airlock %s: %v\n%.2000s", strings.Join(args, " "), err, out)
		}
		return r
	}
	run := []string{"run", "tools/triage", "--allow-model", "small", "--input", `{"text": "I need my refund today."}`}

	if r := airlock(run...); r.Output != `{"queue":"other","urgent":false}` {
		t.Errorf("the first prompt: got %+v", r)
	}
	if r := airlock("eval", "triage"); r.Score < 0.42 || r.Score > 0.44 || r.Cases != 98 || r.Errors != 0 {
		t.Errorf("eval: got %+v", r)
	}
	if r := airlock("improve", "triage"); !r.Gain || r.Live == "v1" {
		t.Fatalf("improve: got %+v", r)
	}
	airlock("checkout", "triage")
	if r := airlock(run...); r.Output != `{"queue":"billing","urgent":true}` {
		t.Errorf("the improved prompt: got %+v", r)
	}
	if r := airlock("eval", "triage"); r.Score != 1 {
		t.Errorf("eval after improve: got %+v", r)
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// copyExample makes a copy of the project that uses the server at address.
func copyExample(t *testing.T, address string) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"tools", "corpus"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(folder)); err != nil {
			t.Fatal(err)
		}
	}
	config := bytes.ReplaceAll(read(t, "airlock.yaml"), []byte("127.0.0.1:8788"), []byte(address))
	if err := os.WriteFile(filepath.Join(dir, "airlock.yaml"), config, 0o666); err != nil {
		t.Fatal(err)
	}
	return dir
}
