package source

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/host/internal/bundle"
)

func inPackages(name string) bool { return slices.Contains(strings.Split(name, "/"), bundle.Packages) }

// addPackages adds the files of node_modules that the script imports, and the
// package.json files that lead to them. The rest, such as a compiler and its
// links in .bin, would not fit in a source and is no part of the version.
func (f Files) addPackages(root *os.Root) error {
	p := packages{root: root, found: Files{}}
	bundle.Explore(f, p.read)
	if p.err != nil {
		return p.err
	}
	maps.Copy(f, p.found)
	return f.Check()
}

// packages reads files on demand, up to the limits of a source.
type packages struct {
	root *os.Root

	mu    sync.Mutex
	found Files
	size  int64
	err   error
}

func (p *packages) read(name string) ([]byte, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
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
