package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/bundle"
)

func inPackages(name string) bool { return slices.Contains(strings.Split(name, "/"), bundle.Packages) }

// addPackages adds the files of node_modules that the script imports, and the
// package.json files that lead to them. The rest, such as a compiler and its
// links in .bin, would not fit in a source and is no part of the version.
func (f Files) addPackages(root *os.Root) error {
	if !f.seesPackages(root) {
		return nil
	}
	p := packages{root: root, found: Files{}}
	err := bundle.Explore(f, p.read)
	if err := cmp.Or(p.err, err); err != nil {
		return err
	}
	maps.Copy(f, p.found)
	return f.Check()
}

// seesPackages reports whether there is a node_modules beside or above some file.
func (f Files) seesPackages(root *os.Root) bool {
	for name := range f {
		for dir := name; dir != "."; {
			dir = path.Dir(dir)
			if _, err := root.Lstat(path.Join(dir, bundle.Packages)); err == nil {
				return true
			}
		}
	}
	return false
}

// packages reads files on demand, up to the limits of a source.
type packages struct {
	root  *os.Root
	found Files
	size  int64
	err   error
}

func (p *packages) read(name string) ([]byte, bool) {
	if _, ok := p.found[name]; !ok && p.err == nil && inPackages(name) && checkName(name) == nil {
		p.err = p.add(name)
	}
	data, ok := p.found[name]
	return data, ok
}

// add does nothing if there is no such file.
func (p *packages) add(name string) (err error) {
	var info fs.FileInfo
	var reached string
	for part := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, part)
		if info, _ = p.root.Lstat(reached); info == nil {
			return nil
		}
		if err := checkRegular(reached, info); err != nil && !info.IsDir() {
			return err
		}
	}
	if info.IsDir() {
		return nil
	}
	if p.size += info.Size(); p.size > MaxSize || len(p.found) == MaxFiles {
		return fmt.Errorf("what it imports from %s is over the limit of %d MiB or %d files for a source: import less", bundle.Packages, MaxSize>>20, MaxFiles)
	}
	p.found[name], err = readFile(p.root, name, info.Size())
	return err
}
