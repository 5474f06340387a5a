package report

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrepareRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.WriteFile("cases.csv", nil, 0o666), os.MkdirAll("tool/data", 0o777), os.Mkdir("folder.html", 0o777),
		os.Link("cases.csv", "same.csv"), os.Symlink("cases.csv", "link.csv"), os.Symlink("tool", "elsewhere"))
	if err != nil {
		t.Skipf("no links here: %v", err)
	}
	for path, want := range map[string]string{
		"report.txt":                       "end its name in .html",
		"missing/report.csv":               "its folder does not exist",
		"folder.html":                      "it is a folder",
		"tool/../cases.csv":                "it is an input",
		"same.csv":                         "it is an input",
		"link.csv":                         "it is an input",
		"elsewhere/data/r.json":            "it would be in tool",
		strings.Repeat("x", 300) + ".html": "too long",
	} {
		if _, err := Prepare(path, []string{"", "gone.jsonl", "cases.csv", "tool"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestWriteReplacesAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "Report.JSON")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := Prepare(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	write := func(ctx context.Context, v View, wantErr bool, want string) {
		t.Helper()
		err := file.Write(ctx, v)
		got, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(dir); (err != nil) != wantErr || string(got) != want || len(entries) != 1 {
			t.Errorf("got %v, the files %v, and %.40q", err, entries, got)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	write(cancelled, sample(), true, "old")
	unencodable := sample()
	unencodable.Results[3].Score = math.NaN()
	write(t.Context(), unencodable, true, "old")
	write(t.Context(), sample(), false, written(t, sample().JSON))
}
