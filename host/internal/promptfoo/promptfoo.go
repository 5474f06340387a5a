// Package promptfoo turns promptfoo's test files into cases. It runs nothing
// that they name, and reads nothing outside the folder of the first.
//
//	vars                   input; a list of texts gives a case for each
//	defaultTest, scenarios merged into each case
//	assert, __expected     assert; not- is negate, and a set shares out its weight
//	description            id, numbered if it repeats
//	metadata               an extra key; its tags, tag and category are also tags
//	providerOutput         output, for airlock score
//
// An assertion becomes the built-in scorer that is nearest to it. Those that need a
// model ask one named "judge" or "embedder". Whatever has no counterpart is listed.
package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/textfile"
)

// References and lists of values multiply, so that a small file can stand for
// any amount of work. maxWorkMiB bounds all that is read and written, and each
// test, assertion and reference counts as stepCost more.
const (
	maxFileMiB = 16
	maxWorkMiB = 512
	stepCost   = 256
)

// Suite is what came of an import.
type Suite struct {
	// Corpus is the cases, as JSONL.
	Corpus         []byte
	Cases, Asserts int
	// Models names those that the assertions ask for, sorted.
	Models []string
	// Losses is what was left out or changed, by file and line.
	Losses []Loss
	// Read is the files that the cases came from.
	Read []fs.FileInfo
}

// Loss is something that was not carried over as it was.
type Loss struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// place is a line of a file, whose path is relative to the folder.
type place struct {
	file string
	line int
}

// importer notes the first error and carries on with zero values, so that its
// methods need not return one.
type importer struct {
	Suite
	dir  string
	root *os.Root
	err  error

	yaml  typed.YAML
	work  int
	depth int // of references being followed
	lost  map[Loss]bool
	ids   map[string]bool
	again map[string]int // the last number put after each id
}

// Import reads a config, a list of tests as YAML, JSON or JSONL, or a table.
func Import(path string) (*Suite, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %w", textfile.Unreadable(path, err))
	}
	defer file.Close()
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	im := &importer{dir: filepath.Dir(path), root: root, lost: map[Loss]bool{}, ids: map[string]bool{}, again: map[string]int{}}
	name := filepath.Base(path)
	im.testsIn(name, file, im.write)
	slices.SortStableFunc(im.Losses, func(a, b Loss) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	if im.err == nil && im.Cases == 0 {
		var problems textfile.Problems
		problems.Add(im.path(name), 1, `there are no tests to import: each needs "vars" or "assert"`)
		for _, loss := range im.Losses {
			problems.Add(loss.File, loss.Line, "%s", loss.Message)
		}
		im.err = problems.Err()
	}
	if im.err != nil {
		return nil, im.err
	}
	slices.Sort(im.Models)
	return &im.Suite, nil
}

// Scorers is the block of airlock.yaml that scores these cases, or "" if they
// have no assertions.
func (s *Suite) Scorers() string {
	switch {
	case s.Asserts == 0:
		return ""
	case len(s.Models) == 0:
		return "scorers:\n  - use: asserts\n"
	}
	return "scorers:\n  - use: asserts\n    allow: {models: [" + strings.Join(s.Models, ", ") + "]}\n"
}

func (im *importer) path(name string) string { return filepath.Join(im.dir, name) }

func (im *importer) stop(err error) { im.err = cmp.Or(im.err, err) }

func (im *importer) fail(at place, format string, args ...any) {
	im.stop(fmt.Errorf("%s:%d: %s", im.path(at.file), at.line, fmt.Sprintf(format, args...)))
}

// failYAML reports an error of package typed.
func (im *importer) failYAML(file string, err error) {
	if fault, ok := errors.AsType[*typed.Error](err); ok {
		im.fail(place{file, max(fault.Line, 1)}, "%s", fault.Message)
	}
}

func (im *importer) lose(at place, format string, args ...any) {
	if loss := (Loss{im.path(at.file), at.line, fmt.Sprintf(format, args...)}); !im.lost[loss] {
		im.lost[loss], im.Losses = true, append(im.Losses, loss)
	}
}

// charge counts a step of so many bytes, and reports whether to go on.
func (im *importer) charge(at place, size int) bool {
	if im.work += stepCost + size; im.work > maxWorkMiB<<20 {
		im.fail(at, "with its references and lists of values expanded, the import is over the limit of %d MiB", maxWorkMiB)
	}
	return im.err == nil
}
