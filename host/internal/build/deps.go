package build

import (
	"bytes"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// Deps are the modules that a build may import. The zero value allows the
// standard library and the SDK only.
type Deps struct {
	mod, sum []byte // the build's go.mod and go.sum
	declared bool   // some module other than Airlock's is required
	local    bool   // some module is replaced by a folder
}

// defaultModule is the import path of a source whose operator has no go.mod.
const defaultModule = "local"

// ReadDeps reads the go.mod and go.sum in the folder that is, or directly
// holds, the operator's own source. Never give it a proposal's path. With no
// go.mod there, it returns the zero Deps: parent folders are not searched.
func ReadDeps(operatorSource string) (Deps, error) {
	dir, err := filepath.Abs(operatorSource)
	if err != nil {
		return Deps{}, err
	}
	if info, err := os.Stat(dir); (err == nil && !info.IsDir()) || (err != nil && filepath.Ext(dir) == ".go") {
		dir = filepath.Dir(dir)
	}
	name := filepath.Join(dir, "go.mod")
	data, err := readOptional(name)
	if err != nil || data == nil {
		return Deps{}, err
	}
	file, err := modfile.Parse(name, data, nil)
	if err != nil {
		return Deps{}, err
	}
	if file.Module == nil {
		return Deps{}, fmt.Errorf("%s: no module line: add one, such as \"module %s\"", name, defaultModule)
	}
	deps := newDeps(file, dir)
	deps.sum, err = readOptional(filepath.Join(dir, "go.sum"))
	return deps, err
}

// readOptional returns nil for a file that does not exist.
func readOptional(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}

// newDeps writes a go.mod that takes from the operator's only what says which
// code an import means. Folders in it are relative to dir.
func newDeps(file *modfile.File, dir string) Deps {
	var deps Deps
	var b bytes.Buffer
	line := func(words ...string) {
		for _, word := range words {
			if word != "" {
				b.WriteString(modfile.AutoQuote(word) + " ")
			}
		}
		b.WriteByte('\n')
	}
	goVersion := minGo
	if file.Go != nil && version.Compare("go"+file.Go.Version, "go"+minGo) > 0 {
		goVersion = file.Go.Version
	}
	line("module", file.Module.Mod.Path)
	line("go", goVersion)
	b.WriteString(airlockLines)
	for _, r := range file.Require {
		line("require", r.Mod.Path, r.Mod.Version)
		deps.declared = deps.declared || r.Mod.Path != airlockModule
	}
	for _, x := range file.Exclude {
		line("exclude", x.Mod.Path, x.Mod.Version)
	}
	for _, r := range file.Replace {
		if r.Old.Path == airlockModule {
			continue
		}
		to := r.New
		if to.Version == "" {
			deps.local = true
			if !filepath.IsAbs(to.Path) {
				to.Path = filepath.Join(dir, to.Path)
			}
		}
		line("replace", r.Old.Path, r.Old.Version, "=>", to.Path, to.Version)
	}
	deps.mod = b.Bytes()
	return deps
}

// airlockLines point a build at the folders that support lays out.
const airlockLines = "require " + sdkPackage + " v0.0.0\n" +
	"replace " + sdkPackage + " => ../sdk\n" +
	"replace " + airlockModule + " => ../airlock\n"

func (d Deps) goMod() []byte {
	if d.mod == nil {
		return []byte("module " + defaultModule + "\ngo " + minGo + "\n" + airlockLines)
	}
	return d.mod
}
