package weather_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/conformance/testbed"
)

const key = "any-key-will-do"

// result holds the fields that the test reads, of any command.
type result struct {
	Output string
	Error  struct{ Code, Message string }
	Score  float64
	Cases  int
}

// TestExample takes a copy of the example through the steps of its README.
func TestExample(t *testing.T) {
	t.Setenv("WEATHER_KEY", key)
	binary, address := testbed.Airlock(t), testbed.StandIn(t, testbed.Build(t, "./standin"))
	dir := copyExample(t, address)
	airlock := func(exitCode int, args ...string) (r result) {
		t.Helper()
		cmd := exec.Command(binary, append(args, "-C", dir, "--json")...)
		cmd.Stderr = t.Output()
		out, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != exitCode || json.Unmarshal(out, &r) != nil || strings.Contains(string(out), key) {
			t.Fatalf("airlock %s: got %v, want exit status %d and JSON without the key:\n%.2000s", strings.Join(args, " "), err, exitCode, out)
		}
		return r
	}

	if r := airlock(0, "eval", "weather"); r.Score != 1 || r.Cases != 6 {
		t.Errorf("eval: got %+v", r)
	}
	mislabelled := filepath.Join(dir, "mislabelled.jsonl")
	if err := os.WriteFile(mislabelled, []byte(`{"input": {"city": "Oslo"}, "expected": {"low": -6, "high": 0, "umbrella": true}}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if r := airlock(1, "eval", "weather", "--corpus", mislabelled); r.Score < 0.33 || r.Score > 0.34 {
		t.Errorf("with one field of three right: got %+v", r)
	}

	run := []string{"run", "tools/weather.ts", "--input", `{"city": "Oslo"}`, "--config", "service=http://" + address}
	if r := airlock(1, run...); r.Error.Code != "denied" {
		t.Errorf("without the grant: got %+v", r)
	}
	run = append(run, "--allow-http", address)
	if r := airlock(1, run...); !strings.Contains(r.Error.Message, "answered 401") {
		t.Errorf("without the secret: got %+v", r)
	}
	run = append(run, "--secret", "host="+address+",env=WEATHER_KEY,prefix=Bearer")
	if r := airlock(0, run...); r.Output != `{"low":-6,"high":-1,"umbrella":false}` {
		t.Errorf("with both: got %+v", r)
	}
}

// copyExample makes a copy of the project that uses the service at address.
func copyExample(t *testing.T, address string) string {
	t.Helper()
	dir := testbed.Copy(t, ".")
	file := filepath.Join(dir, "airlock.yaml")
	text, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, []byte(strings.ReplaceAll(string(text), "127.0.0.1:8787", address)), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
