package files

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// hostPath is where a path on the host leads. It need not exist.
type hostPath struct {
	spelt string   // absolute, and otherwise as it was written
	real  string   // without symlinks
	links []string // where the symlinks on the way are
}

// locate is filepath.EvalSymlinks for a path that may be missing or dangling.
func locate(p string) (hostPath, error) {
	spelt, err := filepath.Abs(p)
	if err != nil {
		return hostPath{}, err
	}
	if runtime.GOOS == "windows" {
		p = spelt
	} else if !filepath.IsAbs(p) { // Abs settles ".." by name, which is wrong after a link
		cwd, err := os.Getwd()
		if err != nil {
			return hostPath{}, err
		}
		p = cwd + separator + p
	}
	h := hostPath{spelt: spelt}
	if h.real = h.follow(p); len(h.links) > maxLinks {
		return hostPath{}, errors.New("its symlinks go round in a circle")
	}
	return h, nil
}

func (h *hostPath) follow(p string) string {
	trimmed := strings.TrimRight(filepath.FromSlash(p), separator)
	if len(trimmed) <= len(filepath.VolumeName(p)) {
		return filepath.Clean(p)
	}
	dir, name := filepath.Split(trimmed)
	dir = h.follow(dir)
	p = filepath.Join(dir, name)
	target, err := os.Readlink(p)
	if err != nil || len(h.links) > maxLinks {
		return p
	}
	if h.links = append(h.links, p); !filepath.IsAbs(target) {
		target = dir + separator + target
	}
	return h.follow(target)
}

// stops returns the links on the way and the path at the end.
func (h hostPath) stops() []string { return append(slices.Clone(h.links), h.real) }

// way identifies the stops, and every folder above one.
func (h hostPath) way() []fs.FileInfo {
	var way []fs.FileInfo
	for _, stop := range h.stops() {
		for p := range upwards(stop) {
			if info, err := os.Lstat(p); err == nil {
				way = append(way, info)
			}
		}
	}
	return way
}

// checkProtected refuses a folder that overlaps a protected path. A link on the
// way to that path counts, since whoever replaces the link replaces the file.
func checkProtected(folder string, protected []string) error {
	for _, given := range protected {
		p, err := locate(given)
		switch {
		case err != nil:
			return fmt.Errorf("cannot tell whether it holds %s: %w", given, err)
		case inside(folder, p.real):
			return fmt.Errorf("it is or lies inside %s, which plugins must not reach; grant a folder elsewhere", given)
		case slices.ContainsFunc(p.stops(), func(stop string) bool { return inside(stop, folder) }):
			return fmt.Errorf("it contains %s, which plugins must not reach; grant a folder that does not", given)
		}
	}
	return nil
}

// upwards yields a path and then each folder above it.
func upwards(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(p) && filepath.Dir(p) != p {
			p = filepath.Dir(p)
		}
	}
}

// inside reports whether one located path is another, or lies in it.
func inside(inner, outer string) bool {
	for p := range upwards(inner) {
		if samePath(p, outer) {
			return true
		}
	}
	return false
}

// samePath compares located paths by identity. Two that are missing are the same
// if they might become so on a disk that ignores letter case.
func samePath(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	switch {
	case errA == nil || errB == nil:
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	case filepath.Dir(a) == a:
		return a == b
	}
	return strings.EqualFold(filepath.Base(a), filepath.Base(b)) && samePath(filepath.Dir(a), filepath.Dir(b))
}
