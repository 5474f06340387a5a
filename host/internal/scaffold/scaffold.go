// Package scaffold writes the files that a plugin starts from, and those that let
// an editor and a test find the SDK.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// The Go templates are packages of this module, so they are vetted and tested with it.
//
//go:embed templates
var templates embed.FS

// Lang is a language that plugins are written in.
type Lang string

// The languages.
const (
	Go         Lang = "go"
	TypeScript Lang = "ts"
	YAML       Lang = "yaml" // of a recipe
)

// Kinds are the kinds of plugin that there is a template for.
var Kinds = []string{"tool", "scorer", "critic"}

// Files maps slash-separated paths to contents.
type Files map[string][]byte

// Plugin returns a working plugin of one of the Kinds, with its test and its Support.
// In YAML, the only kind is "recipe".
func Plugin(kind string, lang Lang) (Files, error) {
	files := Support(lang)
	return files, files.AddFS(".", templates, path.Join("templates", string(lang), kind))
}

// Add puts other's files in the folder dir.
func (f Files) Add(dir string, other Files) {
	for name, data := range other {
		f[path.Join(dir, name)] = data
	}
}

// AddFS puts all that lies under root in the folder dir.
func (f Files) AddFS(dir string, fsys fs.FS, root string) error {
	folder, err := fs.Sub(fsys, root)
	if err != nil {
		return err
	}
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f[path.Join(dir, name)], err = fs.ReadFile(folder, name)
		}
		return err
	})
}

// Names lists the files in order, with a copy of the Go SDK as its folder alone.
func (f Files) Names() []string {
	names := slices.Collect(maps.Keys(f))
	for i, name := range names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if path.Base(dir) == sdkFolder {
				names[i] = dir
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Create writes the files in dir, which it makes if need be. If any of them is
// there already, it writes none.
func (f Files) Create(dir string) error {
	for _, name := range f.Names() {
		file := filepath.Join(dir, name)
		if _, err := os.Lstat(file); err == nil {
			return fmt.Errorf("%s exists, so nothing was written: choose another folder", file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return f.write(dir)
}

func (f Files) write(dir string) error {
	for name, data := range f {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
