package source

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/airlock/airlock/host"
)

// Limits on a source. A prebuilt module may be as large as [host.MaxModule].
const (
	MaxSize  = 2 << 20 // bytes in all files together
	MaxFiles = 1000
)

var (
	errTooLarge = fmt.Errorf("source is over the limit of %d MiB: move large data out of it", MaxSize>>20)
	errTooMany  = fmt.Errorf("source is over the limit of %d files", MaxFiles)
	errProject  = errors.New("the folder holds airlock.yaml, so a build could read the corpus: give the source a folder of its own")
)

// foreign names the files that the go command would hand to something other
// than the Go compiler. An assembler's #include reads any file on the host.
var foreign = map[string]string{
	".s": "assembly", ".sx": "assembly",
	".c": "C", ".h": "C", ".m": "Objective-C",
	".cc": "C++", ".cpp": "C++", ".cxx": "C++", ".hh": "C++", ".hpp": "C++", ".hxx": "C++",
	".f": "Fortran", ".for": "Fortran", ".f90": "Fortran",
	".swig": "SWIG", ".swigcxx": "SWIG",
	".syso": "object code", ".o": "object code", ".a": "object code",
}

// Check applies the rules of [Read] to files that came from somewhere else.
// What Read would leave out, Check refuses.
func (f Files) Check() error {
	sizes := make(listing, len(f))
	for name, data := range f {
		sizes[name] = int64(len(data))
	}
	return sizes.check()
}

// A listing is the size of each file, which is all that the rules need.
type listing map[string]int64

func (l listing) check() error {
	if len(l) > MaxFiles {
		return errTooMany
	}
	names := slices.Sorted(maps.Keys(l))
	var total int64
	for _, name := range names {
		if err := checkName(name); err != nil {
			return err
		}
		total += l[name]
	}
	if len(names) == 1 && ext(names[0]) == ".wasm" {
		if total > host.MaxModule {
			return fmt.Errorf("module is over the limit of %d MiB", host.MaxModule>>20)
		}
		return nil
	}
	if err := checkCode(names); err != nil {
		return err
	}
	if total > MaxSize {
		return errTooLarge
	}
	return checkClashes(names)
}

func checkName(name string) error {
	if err := module.CheckFilePath(name); err != nil {
		return fmt.Errorf("%q is not a portable file name (%w): rename it", name, errors.Unwrap(err))
	}
	if isProject(name) {
		return errProject
	}
	for p := name; p != "."; p = path.Dir(p) {
		if leftOut(p) {
			return fmt.Errorf("%s cannot be part of a source: leave it out", p)
		}
	}
	if kind, ok := foreign[ext(name)]; ok {
		return fmt.Errorf("%s is %s, and a source may hold only Go, JavaScript, TypeScript and plain data: remove it", name, kind)
	}
	return nil
}

func isGo(name string) bool { return path.Ext(name) == ".go" }

// checkCode requires that the names be those of a Go package, a script or a recipe.
func checkCode(names []string) error {
	if !hasCode(names) && recipeAmong(names) == "" {
		return errors.New("no .go, .js or .ts file, and no recipe.yaml: a source is Go, JavaScript, TypeScript, a recipe or a .wasm module, or else one file that is a package or an Extism manifest in JSON")
	}
	for _, name := range names {
		if ext(name) == ".wasm" {
			return fmt.Errorf("%s is a module among source files: remove it, or name it alone as the source", name)
		}
	}
	return nil
}

// checkClashes refuses names that some file system could not hold together.
func checkClashes(names []string) error {
	seen := map[string]string{} // by lower-case path; a folder's value ends in a slash
	for _, name := range names {
		for p, shown := name, name; p != "."; p, shown = path.Dir(p), path.Dir(p)+"/" {
			key := strings.ToLower(p)
			if other, ok := seen[key]; ok && other != shown {
				return fmt.Errorf("%s and %s would be the same file on some systems: rename one", other, shown)
			}
			seen[key] = shown
		}
	}
	return nil
}

// leftOut reports whether a file or folder belongs to the user and not to the
// version. Dependencies are the operator's to declare, and a contract is
// stored apart.
func leftOut(name string) bool {
	name = strings.ToLower(name)
	switch base := path.Base(name); base {
	case "go.mod", "go.sum", "go.work", "go.work.sum":
		return true
	default:
		isPackage := path.Ext(strings.TrimSuffix(base, ".minisig")) == ".airpkg" // as "airlock pack ." leaves
		return base[0] == '.' || name == "contract.yaml" || name == "vendor" || isPackage
	}
}

func isProject(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "airlock.yaml" || base == "airlock.yml"
}

func ext(name string) string { return strings.ToLower(path.Ext(name)) }
