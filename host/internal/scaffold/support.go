package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/airlock/airlock/host/internal/bundle"
	"github.com/airlock/airlock/host/internal/textfile"
	"github.com/airlock/airlock/sdk"
)

const (
	// sdkFolder stands in for Airlock's module. Its dot keeps it out of a version,
	// and a build ignores any replacement of that module.
	sdkFolder     = ".airlock-sdk"
	airlockModule = "github.com/airlock/airlock"
	goLine        = "\n\ngo 1.26.0\n"

	// goMod names its module as a build does that has no go.mod, so that the source
	// builds the same once it is apart from this file, in a proposal or a package.
	goMod = "module local" + goLine + `
require ` + airlockModule + ` v0.0.0

// For go test and editors. "airlock new types" refreshes this copy; a build never uses it.
replace ` + airlockModule + ` => ./` + sdkFolder + "\n"

	typesFile = "airlock.d.ts"
	tsconfig  = `{
  "compilerOptions": {
    "strict": true,
    "noEmit": true,
    "isolatedModules": true,
    "target": "es2022",
    "module": "preserve",
    "lib": ["esnext"],
    "types": []
  }
}
`
)

// Support returns what editors, type checkers and tests need beside a plugin's
// source. A build needs none of it.
func Support(lang Lang) Files {
	if lang == YAML {
		return Files{}
	}
	// Reading embedded files cannot fail.
	if lang == TypeScript {
		types, _ := sdk.Source.ReadFile(typesFile)
		return Files{typesFile: types, "tsconfig.json": []byte(tsconfig)}
	}
	files := Files{"go.mod": []byte(goMod), sdkFolder + "/go.mod": []byte("module " + airlockModule + goLine)}
	_ = files.AddFS(sdkFolder+"/sdk", sdk.Source, ".")
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasSuffix(name, "_test.go") })
	return files
}

// Detect tells the language of the source files in dir itself. As in a build,
// scripts beside Go files are data.
func Detect(dir string) (Lang, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", textfile.Unreadable(dir, err)
	}
	switch {
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" || e.Name() == sdkFolder }):
		return Go, nil
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return bundle.IsScript(e.Name()) }):
		return TypeScript, nil
	}
	return "", fmt.Errorf("%s has no .go, .js or .ts file: name a plugin's folder, or give --lang", dir)
}

// Refresh brings the Support in dir up to date, and returns what it wrote. It
// replaces Airlock's own files. Of the author's, it leaves tsconfig.json alone,
// and adds to go.mod only what that lacks.
func Refresh(dir string, lang Lang) (Files, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, textfile.Unreadable(dir, err)
	}
	files, prepare := Support(lang), prepareGo
	if lang == TypeScript {
		prepare = prepareTypeScript
	}
	if err := prepare(dir, files); err != nil {
		return nil, err
	}
	return files, files.write(dir)
}

func prepareTypeScript(dir string, files Files) error {
	if _, err := os.Lstat(filepath.Join(dir, "tsconfig.json")); err == nil {
		delete(files, "tsconfig.json")
	}
	name := filepath.Join(dir, typesFile)
	if old, err := os.ReadFile(name); err == nil && !bytes.Contains(old, []byte(`declare module "airlock"`)) {
		return fmt.Errorf("%s is not Airlock's, so nothing was written: rename it", name)
	}
	return nil
}

func prepareGo(dir string, files Files) error {
	name := filepath.Join(dir, "go.mod")
	if old, err := os.ReadFile(name); err == nil {
		if files["go.mod"], err = pointAtCopy(name, old); err != nil {
			return err
		}
		if files["go.mod"] == nil {
			delete(files, "go.mod")
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, sdkFolder)) // a file that the SDK has lost would clash with the rest
}

// pointAtCopy returns a go.mod that takes the SDK from its copy, or nil if this one does.
func pointAtCopy(name string, text []byte) ([]byte, error) {
	file, err := modfile.Parse(name, bytes.TrimPrefix(text, []byte("\uFEFF")), nil)
	if err != nil {
		return nil, err
	}
	required := slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == airlockModule })
	if i := slices.IndexFunc(file.Replace, func(r *modfile.Replace) bool { return r.Old.Path == airlockModule }); i >= 0 {
		if r := file.Replace[i]; filepath.Clean(r.New.Path) != sdkFolder {
			return nil, fmt.Errorf("%s:%d: the SDK comes from %s, so nothing was written: remove this line to use a copy", name, r.Syntax.Start.Line, r.New.Path)
		}
		if required {
			return nil, nil
		}
	}
	if !required {
		file.AddNewRequire(airlockModule, "v0.0.0", false)
	}
	if err := file.AddReplace(airlockModule, "", "./"+sdkFolder, ""); err != nil {
		return nil, err
	}
	return file.Format()
}
