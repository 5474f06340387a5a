package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/store"
)

// ErrCorpusInSource matches the refusal of a source that holds a corpus.
var ErrCorpusInSource = errors.New("a build must not see a corpus")

// ReadSource reads the source at path. A build can embed or quote any file of a
// source, so one that holds a corpus, or an exact copy of one, is refused. That
// goes for the corpus of every tool, and for the other corpora named.
func (p *Project) ReadSource(path string, corpora ...string) (source.Files, error) {
	for _, name := range p.Config.Names() {
		corpora = append(corpora, p.Config.Tools[name].Corpus)
	}
	for _, corpus := range corpora {
		if corpus != "" && holds(path, corpus) {
			return nil, fmt.Errorf("%s holds the corpus %s, and %w: move one of them", path, corpus, ErrCorpusInSource)
		}
	}
	files, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	for _, corpus := range corpora {
		if name, ok := findCopy(files, corpus); ok {
			return nil, fmt.Errorf("%s: %s is a copy of the corpus %s, and %w: remove it", path, name, corpus, ErrCorpusInSource)
		}
	}
	return files, nil
}

// holds reports whether file lies under dir, however either is spelt or linked.
func holds(dir, file string) bool {
	folder, err := os.Stat(dir)
	if err != nil {
		return false
	}
	if file, err = filepath.Abs(file); err != nil {
		return false
	}
	if file, err = filepath.EvalSymlinks(file); err != nil {
		return false
	}
	for parent := filepath.Dir(file); parent != file; file, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

func findCopy(files source.Files, path string) (name string, ok bool) {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return "", false
	}
	for _, name := range files.Names() {
		if int64(len(files[name])) != info.Size() {
			continue
		}
		if data, err := os.ReadFile(path); err == nil && bytes.Equal(data, files[name]) {
			return name, true
		}
	}
	return "", false
}

// Build turns files into a module, with the dependencies that the operator
// declares beside own, their own source of the same plugin. If the files are at
// fault, the error is a *build.Error.
func (p *Project) Build(ctx context.Context, files source.Files, own string) ([]byte, error) {
	deps, err := build.ReadDeps(own)
	if err != nil {
		return nil, err
	}
	return p.builder.Module(ctx, files, deps)
}

// Source returns the files of a stored version.
func (p *Project) Source(v store.Version) (source.Files, error) {
	data, err := p.Store.Blob(v.Source)
	if err != nil {
		return nil, fmt.Errorf("the source of %s: %w", v.ID, err)
	}
	return source.Unmarshal(data)
}
