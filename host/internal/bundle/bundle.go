// Package bundle makes one ES module of a JavaScript or TypeScript source.
//
// esbuild runs on source that nobody has vouched for. It gets a process of its own,
// with caps, and sees only the files that it is given: this package resolves and
// loads every import, and disarms the two things by which esbuild would look at the
// disk by itself.
package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/airlock/airlock/host/internal/textfile"
)

// Script is a bundled source.
type Script struct {
	// Code is an ES module that imports nothing.
	Code string
	// Lines is JSON that leads from a place in Code to the author's file and line.
	Lines string
}

// loaders are by extension.
var loaders = map[string]api.Loader{
	".js": api.LoaderJS, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS,
	".json": api.LoaderJSON, ".txt": api.LoaderText,
}

func loaderOf(name string) api.Loader { return loaders[strings.ToLower(path.Ext(name))] }

// IsScript reports whether a file's name is that of JavaScript or TypeScript.
func IsScript(name string) bool {
	return loaderOf(name) == api.LoaderJS || loaderOf(name) == api.LoaderTS
}

// Fault is an error that is the source's own fault. It names the file and line, and
// is a few KiB at most.
type Fault string

func (f Fault) Error() string { return string(f) }

// Build bundles files, given by their slash-separated paths.
func Build(ctx context.Context, files map[string][]byte) (Script, error) {
	last, err := inChild(ctx, job{Files: files}, nil)
	return last.Script, err
}

// Explore asks more, perhaps several times, for each file that Build would look for
// and not find. It leaves it to Build to tell of a Fault.
func Explore(files map[string][]byte, more func(name string) ([]byte, bool)) error {
	_, err := inChild(context.Background(), job{Files: files, Ask: true}, more)
	if _, ok := errors.AsType[Fault](err); ok {
		return nil
	}
	return err
}

func build(t tree) (Script, error) {
	entry, err := t.entry()
	if err != nil {
		return Script{}, err
	}
	opts := scriptOptions()
	opts.Sourcemap, opts.SourcesContent = api.SourceMapExternal, api.SourcesContentExclude
	out, _, err := t.run(entry, opts)
	if err != nil {
		return Script{}, err
	}
	lines, err := lineTable(out[".map"])
	return Script{Code: string(out[".js"]), Lines: lines}, err
}

func scriptOptions() api.BuildOptions {
	return api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: `export { default } from "entry"`},
		Format: api.FormatESModule,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`, "global": "globalThis"},
	}
}

// Prelude bundles a folder from its main.ts, as a plain script that is quick to parse.
func Prelude(folder fs.FS) (string, error) {
	t := tree{more: func(name string) ([]byte, bool) {
		data, err := fs.ReadFile(folder, name)
		return data, err == nil
	}}
	out, _, err := t.run("main.ts", api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: `import "entry"`}, Banner: map[string]string{"js": `"use strict";`},
		Format: api.FormatIIFE, MinifyWhitespace: true, MinifySyntax: true,
	})
	return string(out[".js"]), err
}

// namespace tells esbuild that a path is not one of the disk's.
const namespace = "source"

// run returns esbuild's output by its extension, and its warnings.
func (t tree) run(entry string, opts api.BuildOptions) (map[string][]byte, []api.Message, error) {
	opts.Bundle, opts.Outfile, opts.Platform = true, "bundle.js", api.PlatformNeutral
	opts.Target, opts.LegalComments = api.ES2024, api.LegalCommentsNone
	opts.Plugins = []api.Plugin{{Name: "airlock", Setup: func(b api.PluginBuild) {
		b.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Namespace != namespace {
				return api.OnResolveResult{Path: entry, Namespace: namespace}, nil
			}
			name, err := t.resolve(args.Path, args.Importer, args.Kind == api.ResolveJSRequireCall)
			return api.OnResolveResult{Path: name, Namespace: namespace}, err
		})
		b.OnLoad(api.OnLoadOptions{Filter: ".*"}, t.load)
	}}}
	result := api.Build(opts)
	if len(result.Errors) > 0 {
		return nil, nil, explain(result.Errors, entry)
	}
	out := map[string][]byte{}
	for _, file := range result.OutputFiles {
		out[path.Ext(file.Path)] = file.Contents
	}
	return out, result.Warnings, nil
}

func (t tree) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	if args.Path == disabled {
		return api.OnLoadResult{Contents: new(""), Loader: api.LoaderEmpty}, nil
	}
	loader := loaderOf(args.Path)
	if args.Namespace != namespace || loader == api.LoaderNone {
		return api.OnLoadResult{}, fmt.Errorf("%s cannot be imported: only JavaScript, TypeScript, .json and .txt files can", args.Path)
	}
	text, err := t.text(args.Path)
	if err == nil && IsScript(args.Path) {
		text, err = disarm(args.Path, text, loader)
	}
	return api.OnLoadResult{Contents: &text, Loader: loader}, err
}

// text reads a file that may have a byte order mark, or be in UTF-16.
func (t tree) text(name string) (string, error) {
	data, _ := t.read(name)
	if bytes.IndexByte(data[:min(len(data), 4)], 0) < 0 {
		return strings.TrimPrefix(string(data), "\uFEFF"), nil
	}
	data, err := textfile.Read(name, bytes.NewReader(data), len(data)>>19+1)
	return string(data), err
}

const maxErrors = 10

func explain(messages []api.Message, entry string) error {
	var lines []string
	for _, m := range messages[:min(len(messages), maxErrors)] {
		lines = append(lines, word(m, entry))
	}
	if more := len(messages) - maxErrors; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// word says a message in the author's terms.
func word(m api.Message, entry string) string {
	text := strings.ReplaceAll(m.Text, `"`+namespace+":", `"`)
	switch at := m.Location; {
	case at != nil && strings.HasPrefix(at.File, namespace+":"):
		text = fmt.Sprintf("%s:%d:%d: %s", at.File[len(namespace)+1:], at.Line, at.Column+1, text)
	case strings.HasPrefix(text, "No matching export"):
		text = entry + " has no default export: write export default (args, host) => result"
	}
	return fmt.Sprintf("%.400s", text)
}
