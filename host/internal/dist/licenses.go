package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// dependency is a package that somebody else wrote.
type dependency struct {
	// module is "PATH@VERSION", or "go" for the standard library.
	module string
	// root is the module's folder, and dir the package's.
	root, dir string
}

// linked lists the dependencies that go into a program.
func linked(ctx context.Context, t target, pkg string) (all []dependency, err error) {
	goRoot, err := t.goCommand(ctx, "env", "GOROOT") // go list gives another Root for what Go has vendored
	if err != nil {
		return nil, err
	}
	out, err := t.goCommand(ctx, "list", "-deps", "-json=Dir,Standard,Module", pkg)
	if err != nil {
		return nil, err
	}
	for list := json.NewDecoder(bytes.NewReader(out)); list.More(); {
		var p struct {
			Dir      string
			Standard bool
			Module   struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		switch err := list.Decode(&p); {
		case err != nil:
			return nil, fmt.Errorf("go list: %w", err)
		case p.Standard:
			all = append(all, dependency{"go", string(bytes.TrimSpace(goRoot)), p.Dir})
		case !p.Module.Main:
			all = append(all, dependency{p.Module.Path + "@" + p.Module.Version, p.Module.Dir, p.Dir})
		}
	}
	return all, nil
}

// addLicenses takes the notices in each package's folder and in those above it, since
// code that a module has copied from elsewhere keeps its own. It fails on a package
// that has none.
func (f files) addLicenses(packages []dependency) error {
	for _, p := range packages {
		dir, err := filepath.Rel(p.root, p.dir)
		if err != nil {
			return err
		}
		module := os.DirFS(p.root)
		names, err := noticesOver(module, filepath.ToSlash(dir))
		if err != nil {
			return err
		}
		if len(names) == 0 {
			return fmt.Errorf("%s is linked in, but has no licence in %s, so it cannot be shipped", p.module, p.root)
		}
		for _, name := range names {
			if f[path.Join(licenseDir, p.module, name)], err = fs.ReadFile(module, name); err != nil {
				return err
			}
		}
	}
	return nil
}

var noticeName = regexp.MustCompile(`(?i)^([\w-]+[-_])?((un)?licen[sc]e|copying|copyright|notice|patents)([-_.].*)?$`)

// noticesOver lists the notices from dir up to the top of the module.
func noticesOver(module fs.FS, dir string) (names []string, err error) {
	if dir != "." {
		if names, err = noticesOver(module, path.Dir(dir)); err != nil {
			return nil, err
		}
	}
	entries, err := fs.ReadDir(module, dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && path.Ext(name) != ".go" && noticeName.MatchString(name) {
			names = append(names, path.Join(dir, name))
		}
	}
	return names, err
}
