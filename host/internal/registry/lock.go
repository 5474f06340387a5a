package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/airlock/airlock/host/internal/textfile"
)

// LockFile is the name of the file, beside airlock.yaml, that pins packages.
const LockFile = "airlock.lock"

const (
	lockHeader = "# The digest of each package that this project uses. Commit this file.\n# airlock pull --update rewrites it.\n"
	filePrefix = "file:"
)

var (
	pinLine        = regexp.MustCompile(`^((?:oci://|file:).*?)[ \t]+(sha256:[0-9a-f]{64})$`)
	conflictMarker = regexp.MustCompile(`^(<{7}|={7}|>{7}|\|{7})`)
)

// pins is the content of a lock: the digest for each key.
type pins map[string]string

func parsePins(name string, text []byte) (pins, error) {
	found := pins{}
	var problems textfile.Problems
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		switch match := pinLine.FindStringSubmatch(line); {
		case line == "" || line[0] == '#':
		case conflictMarker.MatchString(line):
			return nil, fmt.Errorf("%s:%d: a merge conflict is not resolved: keep one line for each package, and remove the markers", name, i+1)
		case match == nil:
			problems.Add(name, i+1, "want oci://REFERENCE or file:PATH, then a sha256 digest: mend the line, or remove it and run airlock pull")
		case found[match[1]] != "" && found[match[1]] != match[2]:
			problems.Add(name, i+1, "%.200q is pinned twice, to different digests: keep one line", match[1])
		default:
			found[match[1]] = match[2]
		}
	}
	return found, problems.Err()
}

func (p pins) marshal() []byte {
	text := []byte(lockHeader)
	for _, key := range slices.Sorted(maps.Keys(p)) {
		text = fmt.Appendf(text, "%s %s\n", key, p[key])
	}
	return text
}

// lock is the folder that holds a lock. The empty one pins nothing.
type lock string

func (l lock) path() string { return filepath.Join(string(l), LockFile) }

// key is how a lock spells ref: a path is relative to it, so that it holds in any checkout.
func (l lock) key(ref string) (string, error) {
	if IsRemote(ref) || l == "" {
		return ref, nil
	}
	dir, err := filepath.Abs(string(l))
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(ref)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(dir, path); err == nil { // else it is on another drive
		path = relative
	}
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
		return "", fmt.Errorf("%q cannot be written on a line of %s: rename it", path, LockFile)
	}
	return filePrefix + filepath.ToSlash(path), nil
}

// read needs no mutex, since the file is only ever replaced whole.
func (l lock) read() (pins, error) {
	if l == "" {
		return pins{}, nil
	}
	const limitMiB = 4
	text, err := readText(l.path(), limitMiB)
	if err != nil {
		return nil, err
	}
	return parsePins(l.path(), text)
}

// edit changes the pins while no other process can, and writes them if they differ.
func (l lock) edit(change func(pins)) error {
	if l == "" {
		return nil
	}
	unlock, err := l.acquire()
	if err != nil {
		return fmt.Errorf("cannot write %s (%w): run airlock pull where it can be written", l.path(), err)
	}
	defer unlock()
	before, err := l.read()
	if err != nil {
		return err
	}
	after := maps.Clone(before)
	if change(after); maps.Equal(before, after) {
		return nil
	}
	return textfile.WriteFile(l.path(), after.marshal())
}

// acquire takes a mutex that the system frees if the process dies. Its file is in the
// project's state folder, because the lock's own is replaced.
func (l lock) acquire() (unlock func(), err error) {
	state := filepath.Join(string(l), ".airlock")
	if err = os.Mkdir(state, 0o700); err == nil { // a pull can come before the store, which would do this
		err = os.WriteFile(filepath.Join(state, ".gitignore"), []byte("*\n"), 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(state, "lock.mutex")).Lock()
}
