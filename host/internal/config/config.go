// Package config reads airlock.yaml, and the contract.yaml of a proposal.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/host/internal/textfile"
)

// FileName is the file that makes a folder a project.
const FileName = "airlock.yaml"

// Project is a checked airlock.yaml. Every path in it is absolute.
type Project struct {
	Dir, File string
	Tools     map[string]*Tool
	Sandbox   Sandbox

	read []string // this file, and the schemas
}

// Load reads the project in dir, and the schemas it names. Sources and corpora
// need not exist, since a server runs from the store. The error lists the
// first few faults, each as "file:line: message".
func Load(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &loader{dir: dir, open: os.Open}
	text, err := l.read(FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noProject(dir)
	} else if err != nil {
		return nil, err
	}
	return l.project(text)
}

func (l *loader) project(text []byte) (*Project, error) {
	p := &Project{Dir: l.dir, File: l.path(FileName)}
	if root := l.parse(FileName, text); root != nil {
		if root.fields(keys{"tools": set(&p.Tools, readTools), "sandbox": set(&p.Sandbox, readSandbox)}) && len(p.Tools) == 0 {
			root.at("tools").fail(`there are no tools: add one, like "tools: {hello: {source: hello.go}}"`)
		}
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	p.read = l.opened
	return p, nil
}

// Inputs lists the files and folders that say how the project's tools are built,
// judged and trusted.
func (p *Project) Inputs() []string {
	paths := append(slices.Clone(p.read), p.Sandbox.CAFile)
	for _, name := range p.Names() {
		paths = append(paths, p.Tools[name].Source)
		for _, s := range p.Tools[name].Scorers {
			paths = append(paths, s.Use)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// Private lists the corpora and the secrets' files.
func (p *Project) Private() (paths []string) {
	for _, name := range p.Names() {
		t := p.Tools[name]
		if t.Corpus != "" {
			paths = append(paths, t.Corpus)
		}
		paths = append(paths, t.Allow.SecretFiles()...)
		for _, s := range t.Scorers {
			paths = append(paths, s.Allow.SecretFiles()...)
		}
	}
	return paths
}

func noProject(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "airlock.yml")); err == nil {
		return fmt.Errorf("no %s in %s, but there is an airlock.yml: rename it", FileName, dir)
	}
	return fmt.Errorf(`no %s in %s: run "airlock init" to start a project, or name its folder with -C`, FileName, dir)
}

// Tool returns the tool of that name, or an error that suggests one.
func (p *Project) Tool(name string) (*Tool, error) {
	if tool, ok := p.Tools[name]; ok {
		return tool, nil
	}
	return nil, fmt.Errorf("no tool %.60q in %s %s", name, FileName, textfile.Hint(name, p.Names()))
}

// Names returns the names of the tools, sorted.
func (p *Project) Names() []string {
	return slices.Sorted(maps.Keys(p.Tools))
}
