package foreign

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/textfile"
	"github.com/airlock/airlock/host/internal/wasm"
)

// Module is an entry of a manifest's "wasm". It has one of Path, Data and URL.
type Module struct {
	Name string `json:"name"`
	// Hash is a SHA-256 in lower-case hex. A URL always has one.
	Hash    string            `json:"hash"`
	Path    string            `json:"path"`
	Data    string            `json:"data"`
	URL     string            `json:"url"`
	Method  string            `json:"method"`
	Headers map[string]string `json:"headers"`
	Header  map[string]string `json:"header"` // an older spelling

	others []string // the names of the manifest's other modules
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// prepare checks an entry, and spells its hash in one way.
func (m *Module) prepare() error {
	m.Hash = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(m.Hash)), "sha256:")
	places := slices.DeleteFunc([]string{m.Path, m.Data, m.URL}, func(place string) bool { return place == "" })
	switch {
	case len(places) != 1:
		return errors.New(`the main module needs exactly one of "path", "data" and "url"`)
	case m.Hash != "" && !sha256Hex.MatchString(m.Hash):
		return fmt.Errorf("the hash %.80q is not a SHA-256, which is 64 hexadecimal digits", m.Hash)
	case m.URL != "" && m.Hash == "":
		return errors.New(`a module at a url could change at any time: add its SHA-256 as "hash", or download it and give its "path"`)
	case m.URL != "" && !strings.EqualFold(cmp.Or(m.Method, "GET"), "GET"):
		return fmt.Errorf(`Airlock fetches a module with GET only, not %.20q: download it and give its "path"`, m.Method) //nolint:staticcheck // a name
	}
	return nil
}

// Read returns a module that has no URL. A relative path starts at dir, the
// manifest's folder, or failing that at base, as it does for Extism. Without a
// base the manifest is not the operator's, and no path or link may lead out of dir.
func (m Module) Read(dir, base string) (module []byte, err error) {
	if m.Data != "" {
		if module, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(m.Data, "=\r\n")); err != nil {
			return nil, fmt.Errorf(`"data" is not base64: %w`, err)
		}
	} else if module, err = m.readPath(dir, base); err != nil {
		return nil, err
	}
	return module, m.check(module)
}

func (m Module) readPath(dir, base string) ([]byte, error) {
	if base == "" {
		return readInside(dir, m.file())
	}
	var missing error
	for _, path := range m.places(dir, base) {
		module, err := ReadFile(path, host.MaxModule)
		if !errors.Is(err, fs.ErrNotExist) {
			return module, err
		}
		missing = cmp.Or(missing, err)
	}
	return nil, missing
}

func (m Module) file() string { return filepath.FromSlash(strings.ReplaceAll(m.Path, `\`, "/")) }

// places lists, in order, where Read looks for an operator's module.
func (m Module) places(dir, base string) []string {
	if filepath.IsAbs(m.file()) {
		return []string{m.file()}
	}
	return []string{filepath.Join(dir, m.file()), filepath.Join(base, m.file())}
}

// ModulePaths lists the files from which the operator's manifest at path could take
// its module. One that cannot be read has none. Base is that of Module.Read.
func ModulePaths(path, base string) []string {
	data, err := ReadFile(path, MaxManifest)
	if err != nil {
		return nil
	}
	m, err := ParseManifest(path, data)
	if err != nil || m.Main.Path == "" {
		return nil
	}
	return m.Main.places(filepath.Dir(path), base)
}

func readInside(dir, name string) ([]byte, error) {
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("the path %.200q leaves the manifest's folder, which a proposal's may not: put the module beside it", name)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readLimited(name, host.MaxModule, root.Stat, root.Open)
}

// ReadFile reads a regular file of at most limit bytes.
func ReadFile(name string, limit int64) ([]byte, error) {
	return readLimited(name, limit, os.Stat, os.Open)
}

func readLimited(name string, limit int64, stat func(string) (fs.FileInfo, error), open func(string) (*os.File, error)) ([]byte, error) {
	switch info, err := stat(name); {
	case err != nil:
		return nil, textfile.Unreadable(name, err)
	case !info.Mode().IsRegular(): // opening a pipe would wait for a writer
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", name, limit>>20)
	}
	file, err := open(name)
	if err != nil {
		return nil, textfile.Unreadable(name, err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// check holds a module to its entry. What else is wrong with it, loading will tell.
func (m Module) check(module []byte) error {
	if !bytes.HasPrefix(module, []byte("\x00asm")) {
		return errors.New("the main module is not a WebAssembly binary")
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(module)); m.Hash != "" && sum != m.Hash {
		return fmt.Errorf("the main module has the SHA-256 %s, but the manifest says %s: get the right module, or correct the hash", sum, m.Hash)
	}
	if parsed, _ := wasm.Parse(module); parsed != nil {
		for _, imp := range parsed.Imports {
			if slices.Contains(m.others, imp.Module) {
				return fmt.Errorf("the main module imports %.60q from the module %.60q, and Airlock links no modules together: build them into one", imp.Name, imp.Module)
			}
		}
	}
	return nil
}
