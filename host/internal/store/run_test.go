package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
)

func readRun(s *Store, id string) string {
	var text strings.Builder
	if err := s.ReadRun(id, func(r io.Reader) error { _, err := io.Copy(&text, r); return err }); err != nil {
		return err.Error()
	}
	return text.String()
}

func TestRuns(t *testing.T) {
	s := open(t, t.TempDir())
	if got := readRun(s, "r1"); !strings.Contains(got, "none has been saved") {
		t.Errorf("got %s", got)
	}
	var savers sync.WaitGroup
	for i := range KeptRuns {
		savers.Go(func() {
			id, err := s.SaveRun(func(w io.Writer) error { _, err := fmt.Fprint(w, i); return err })
			if got := readRun(s, id); err != nil || got != fmt.Sprint(i) {
				t.Errorf("%s holds %s, want %d: %v", id, got, i, err)
			}
		})
	}
	savers.Wait()

	full := errors.New("the disk is full")
	if _, err := s.SaveRun(func(io.Writer) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	id, err := s.SaveRun(func(io.Writer) error { return nil })
	if files, _ := os.ReadDir(s.runsDir()); id != "r21" || err != nil || len(files) != KeptRuns {
		t.Errorf("got %s, %v, and %d files", id, err, len(files))
	}
	for _, id := range []string{"r1", "r22", "r02", "2", "../runs/r2"} {
		if got := readRun(s, id); !strings.Contains(got, "which are r2 to r21") {
			t.Errorf("%s: got %s", id, got)
		}
	}
}
