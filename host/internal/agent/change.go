package agent

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/airlock/airlock/host/internal/edit"
	"github.com/airlock/airlock/host/internal/source"
)

// A change is what a try does to its parent's files.
type change struct {
	Delete []string
	Files  map[string]string
	Edits  []struct{ File, Old, New string }
	Diff   string
}

// apply makes the parts of the change in the order of its fields.
func (c change) apply(parent source.Files) (files source.Files, err error) {
	files = source.Files{}
	maps.Copy(files, parent)
	for _, name := range c.Delete {
		if _, ok := parent[name]; !ok {
			return nil, noFile(parent, name)
		}
		delete(files, name)
	}
	for _, name := range sortedKeys(c.Files) {
		if files, err = edit.Write(files, name, c.Files[name]); err != nil {
			return nil, err
		}
	}
	for i, e := range c.Edits {
		if files, err = edit.Replace(files, e.File, e.Old, e.New); err != nil {
			return nil, fmt.Errorf("edit %d: %w", i+1, err)
		}
	}
	if c.Diff != "" {
		if files, err = edit.Apply(files, c.Diff); err != nil {
			return nil, err
		}
	}
	return files, c.checkAdded(parent, files)
}

// checkAdded catches a rewrite that was sent under a new name, and would do nothing.
func (c change) checkAdded(parent, files source.Files) error {
	if len(parent) != 1 || len(c.Files) == 0 {
		return nil
	}
	name := parent.Names()[0]
	if kept, ok := files[name]; ok && len(files) > 1 && string(kept) == string(parent[name]) {
		return errors.New("that leaves " + name + " as it is, so nothing uses the new files: to rewrite it, send it under that name")
	}
	return nil
}

func (c change) isEmpty() bool { return len(c.Delete)+len(c.Files)+len(c.Edits)+len(c.Diff) == 0 }

func noFile(files source.Files, name string) error {
	return fmt.Errorf("there is no file %.100q: the files are %.1000s", name, strings.Join(files.Names(), ", "))
}
