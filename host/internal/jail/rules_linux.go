package jail

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A rule opens a path and all beneath it.
type rule struct {
	path  string
	write bool
}

// devices are all that is open of /dev, which also has whole disks, other programs'
// shared memory and the operator's terminals.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// rules open all but the closed paths. /proc needs no care: Landlock refuses the links,
// memory and environment of every process outside the wall.
func (c Command) rules(closed []string) (rules []rule) {
	open := func(write bool, paths ...string) {
		for _, path := range paths {
			rules = append(rules, rule{resolve(path), write})
		}
	}
	open(false, around("/", append([]string{"/dev"}, closed...))...)
	open(false, c.Path)
	open(false, c.Read...)
	open(true, devices...)
	open(true, c.Dir, c.Temp)
	for _, path := range c.Write {
		open(true, around(resolve(path), closed)...)
	}
	return rules
}

// around returns paths that cover dir, but none of the closed paths beneath it.
// Landlock can only allow, so a folder on the way to one is left out, and its other
// entries are named one by one. Links need no rule: what counts is where they lead.
func around(dir string, closed []string) (paths []string) {
	var ways []string
	for _, path := range closed {
		if rest, ok := beneath(dir, path); ok && rest != "" {
			first, _, _ := strings.Cut(rest, "/")
			ways = append(ways, filepath.Join(dir, first))
		}
	}
	if len(ways) == 0 {
		return []string{dir}
	}
	slices.Sort(ways)
	ways = slices.Compact(ways)
	entries, _ := os.ReadDir(dir) // what cannot be listed stays closed
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Type()&os.ModeSymlink == 0 && !slices.Contains(ways, path) {
			paths = append(paths, path)
		}
	}
	for _, way := range ways {
		if !slices.Contains(closed, way) {
			paths = append(paths, around(way, closed)...)
		}
	}
	return paths
}

// gap finds a way past the wall that trying it would not show.
func (c Command) gap(hidden []string) error {
	for _, secret := range hidden {
		for _, path := range c.Read {
			if within(resolve(path), secret) || within(secret, resolve(path)) {
				return fmt.Errorf("the read path %s opens %s", path, secret)
			}
		}
		if info, err := os.Stat(secret); err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink > 1 {
			return fmt.Errorf("%s has a hard link, which may lie anywhere", secret)
		}
	}
	for _, closed := range append(namesOf(c.Project), hidden...) {
		for _, path := range c.Write {
			if within(closed, resolve(path)) {
				return fmt.Errorf("the write path %s is in %s", path, closed)
			}
		}
	}
	return nil
}

// beneath returns the way from dir down to path. Both are clean and absolute.
func beneath(dir, path string) (rest string, ok bool) {
	if dir == path {
		return "", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func within(dir, path string) bool {
	_, ok := beneath(dir, path)
	return ok
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
