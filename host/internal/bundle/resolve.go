package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Packages is the name of a folder of packages.
const Packages = "node_modules"

// disabled is the name of the empty module, which no file can have.
const disabled = "/disabled"

// tree is the files that a build can see.
type tree struct {
	files map[string][]byte
	more  func(name string) ([]byte, bool) // may be nil
}

func (t tree) read(name string) ([]byte, bool) {
	if data, ok := t.files[name]; ok || t.more == nil || !fs.ValidPath(name) {
		return data, ok
	}
	return t.more(name)
}

// entry finds the file that has the default export.
func (t tree) entry() (string, error) {
	m, err := t.manifest(".")
	if err != nil {
		return "", err
	}
	for _, name := range []string{m.Module.text, m.Main.text, "index", "main"} {
		if found := t.file(path.Clean(name)); IsScript(found) {
			return found, nil
		}
	}
	scripts := slices.DeleteFunc(slices.Sorted(maps.Keys(t.files)), func(name string) bool {
		return !IsScript(name) || strings.Contains(name, "/") || strings.HasSuffix(name, ".d.ts")
	})
	if len(scripts) > 1 {
		scripts = slices.DeleteFunc(scripts, func(name string) bool { return strings.Contains(name, ".test.") })
	}
	if len(scripts) != 1 {
		return "", errors.New("cannot tell which file to start from: call it index.ts or index.js, or name it as main in package.json")
	}
	return scripts[0], nil
}

// file finds the file that a path means, or returns "".
func (t tree) file(name string) string {
	candidates := []string{name, name + ".ts", name + ".js", name + ".mts", name + ".mjs", name + ".cjs", name + ".json"}
	if stem, ok := strings.CutSuffix(name, "js"); ok && IsScript(name) {
		candidates = append(candidates, stem+"ts") // TypeScript imports a file by the name that it compiles to
	}
	for _, candidate := range candidates {
		if _, ok := t.read(candidate); ok {
			return candidate
		}
	}
	return ""
}

// request is one import, resolved much as Node and bundlers for browsers do it.
type request struct {
	tree
	path, importer string
	require        bool // it is CommonJS
}

func (t tree) resolve(importPath, importer string, require bool) (string, error) {
	r := request{t, importPath, importer, require}
	dir, own, err := t.scope(importer)
	if err != nil {
		return "", err
	}
	var name string
	switch first, _, _ := strings.Cut(r.path, "/"); {
	case first == "." || first == "..":
		name, err = r.local(path.Dir(importer), r.path)
	case strings.HasPrefix(r.path, "#"):
		name, err = r.mapped(dir, own.Imports, r.path)
	case own.Browser.has(r.path):
		name, err = r.replacement(dir, own.Browser.get(r.path))
	default:
		name, err = r.inPackage(r.path)
	}
	if err != nil {
		return "", err
	}
	if name == "" {
		return "", r.missing()
	}
	return r.forBrowsers(name)
}

func (r request) outside() error {
	return fmt.Errorf("%q is outside the source's folder, and a build can read nothing else: move it inside", r.path)
}

func (r request) missing() error {
	switch first, _, _ := strings.Cut(r.path, "/"); {
	case strings.HasPrefix(first, "node:") || slices.Contains(builtIn, first):
		return fmt.Errorf("%q is built into Node, which a plugin does not run on: use the globals and host, or a package that works in browsers", r.path)
	case first == "" || strings.ContainsAny(first, `:\`):
		return r.outside()
	case len(r.files) == 1:
		return fmt.Errorf("%q is not part of the source, which is one file: name its folder as the source instead", r.path)
	case first == "." || first == ".." || first[0] == '#':
		return fmt.Errorf("there is no file %q in the source", r.path)
	}
	return fmt.Errorf("there is no %q in the source's own %s: run npm install in its folder", r.path, Packages)
}

var builtIn = strings.Fields(`assert async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
	querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

// local finds a file or folder by its path from dir.
func (r request) local(dir, relative string) (string, error) {
	name := path.Join(dir, relative)
	if !fs.ValidPath(name) {
		return "", r.outside()
	}
	if found := r.file(name); found != "" {
		return found, nil
	}
	return r.folder(name)
}

func (r request) folder(dir string) (string, error) {
	m, err := r.manifest(dir)
	mains := []string{m.Browser.text, m.Module.text, m.Main.text, "index"}
	if r.require {
		mains[1], mains[2] = mains[2], mains[1]
	}
	for _, main := range slices.DeleteFunc(mains, func(main string) bool { return main == "" }) {
		for _, name := range []string{path.Join(dir, main), path.Join(dir, main, "index")} {
			if found := r.file(name); found != "" {
				return found, err
			}
		}
	}
	return "", err
}

// inPackage looks in each folder of packages, from the importer's up to the source's.
func (r request) inPackage(importPath string) (string, error) {
	if !fs.ValidPath(strings.TrimSuffix(importPath, "/")) {
		return "", nil
	}
	parts, inName := strings.Split(importPath, "/"), 1
	if importPath[0] == '@' {
		inName = min(2, len(parts))
	}
	name, subpath := path.Join(parts[:inName]...), strings.Join(append([]string{"."}, parts[inName:]...), "/")
	for dir := r.importer; dir != "."; {
		dir = path.Dir(dir)
		root := path.Join(dir, Packages, name)
		m, err := r.manifest(root)
		if err != nil {
			return "", err
		}
		if m.Exports.given() {
			return r.mapped(root, m.Exports.bySubpath(), subpath)
		}
		if found, err := r.local(root, subpath); found != "" || err != nil {
			return found, err
		}
	}
	return "", nil
}

// mapped follows the exports or imports of the package in dir.
func (r request) mapped(dir string, table value, key string) (string, error) {
	conditions := []string{"default", "browser", "module", "import"}
	if r.require {
		conditions = []string{"default", "browser", "require"}
	}
	switch target := table.lookUp(key, conditions); {
	case target == "":
		return "", fmt.Errorf("%s does not offer %q", path.Join(dir, manifestName), r.path)
	case key[0] == '#' && target[0] != '.':
		return r.inPackage(target)
	default:
		return r.local(dir, target)
	}
}

// forBrowsers applies the browser field of the package that holds a file.
func (r request) forBrowsers(name string) (string, error) {
	if name == disabled {
		return name, nil
	}
	dir, m, err := r.scope(name)
	for _, member := range m.Browser.members {
		if from := path.Join(dir, member.key); strings.HasPrefix(member.key, "./") && (from == name || from+".js" == name) {
			if name, err = r.replacement(dir, member.value); name == "" && err == nil {
				err = r.missing()
			}
			break
		}
	}
	return name, err
}

func (r request) replacement(dir string, to value) (string, error) {
	switch {
	case to.text == "":
		return disabled, nil
	case to.text[0] == '.':
		return r.local(dir, to.text)
	}
	return r.inPackage(to.text)
}
