package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds airlock and seven plugins")
	}
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", dir, "../../../host/cmd/airlock")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("AIRLOCK_CACHE", t.TempDir())
	var out strings.Builder
	if err := run(t.Context(), filepath.Join(dir, "airlock"), "..", &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	if got := out.String(); strings.Count(got, "REJECTED") != 5 || !strings.HasSuffix(got, "and 0 failed.\n") {
		t.Errorf("the demo said:\n%s", got)
	}
}

func TestAnUnexpectedVerdictFails(t *testing.T) {
	v := verdict{ID: "v2", State: "rejected", Reasons: []reason{{Code: "build_failed"}}}
	if v.check("rejected", "mean_fell") == nil || v.check("shadow") == nil || v.check("rejected", "build_failed") != nil {
		t.Error("a verdict must have both the state and the reason")
	}
}
