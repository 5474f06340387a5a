package tickets_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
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
	t.Setenv("AIRLOCK_CACHE", t.TempDir())
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-buildvcs=false", "-o", bin, "../../host/cmd/airlock", "./standin", "./generate").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	if made, err := exec.Command(filepath.Join(bin, "generate")).Output(); err != nil || !bytes.Equal(made, read(t, "corpus/tickets.jsonl")) {
		t.Errorf("the corpus is not what ./generate prints: %v", err)
	}
	dir := copyExample(t, startStandIn(t, filepath.Join(bin, "standin")))
	airlock := func(args ...string) (r result) {
		t.Helper()
		cmd := exec.Command(filepath.Join(bin, "airlock"), append(args, "-C", dir, "--json")...)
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

// startStandIn runs the server on a free port, and gives its address.
func startStandIn(t *testing.T, binary string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, "-port", "0")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the stand-in printed no address: %v", err)
	}
	words := strings.Fields(line)
	return words[len(words)-1]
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
