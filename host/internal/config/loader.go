package config

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/textfile"
)

// maxFileMiB bounds a file, and also what its aliases may add to it.
const maxFileMiB = 4

// loader reads one file and those it names, and collects their faults.
type loader struct {
	// dir is the absolute folder that paths are relative to.
	dir      string
	open     func(path string) (*os.File, error)
	opened   []opened
	problems textfile.Problems

	references []reference
}

func newLoader(dir string) *loader { return &loader{dir: dir, open: os.Open} }

// path makes a path from the file absolute. Either slash separates folders, so
// that a project written on Windows runs elsewhere.
func (l *loader) path(name string) string {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(l.dir, name)
}

func (l *loader) read(name string) ([]byte, error) {
	file, err := l.open(l.path(name))
	if err != nil {
		return nil, textfile.Unreadable(name, err)
	}
	defer file.Close()
	text, err := textfile.Read(name, file, maxFileMiB)
	l.opened = append(l.opened, opened{l.path(name), text})
	return text, err
}

// opened is a file as a loader found it.
type opened struct {
	path string
	text []byte
}

// Unchanged reports whether each file that p was read from has the same text now,
// which takes a small part of the time that loading does.
func (p *Project) Unchanged() bool {
	l := newLoader(p.Dir)
	return !slices.ContainsFunc(p.read, func(before opened) bool {
		text, err := l.read(before.path)
		return err != nil || !bytes.Equal(text, before.text)
	})
}
