// Package source holds the files of one version of a plugin: it reads them
// from disk under the rules for untrusted source, stores, compares and writes
// them back.
package source

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/airlock/airlock/host/internal/bundle"
)

// Files maps slash-separated paths to contents. A source that is a single
// file is one entry under its base name.
type Files map[string][]byte

// Names returns the paths in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Wasm returns the module, if the source is a prebuilt one.
func (f Files) Wasm() ([]byte, bool) {
	if name, ok := f.lone(); ok && ext(name) == ".wasm" {
		return f[name], true
	}
	return nil, false
}

// IsScript reports whether the source is JavaScript or TypeScript. Beside Go
// files, those are data.
func (f Files) IsScript() bool {
	names := f.Names()
	return slices.ContainsFunc(names, bundle.IsScript) && !slices.ContainsFunc(names, isGo)
}

// lone returns the name of the only file, if there is just one.
func (f Files) lone() (string, bool) {
	if len(f) != 1 {
		return "", false
	}
	return f.Names()[0], true
}

// Hash identifies the source, as SHA-256 in hex. Of a lone file's name only
// the extension counts, so that better.go is still the same source once it is
// checked out as tool.go.
func (f Files) Hash() string {
	if identity, ok := f[identityFile]; ok {
		f = Files{identityFile: identity}
	} else if name, ok := f.lone(); ok {
		f = Files{path.Join(path.Dir(name), ext(name)): f[name]}
	}
	sum := sha256.Sum256(f.Marshal())
	return hex.EncodeToString(sum[:])
}

const header = "airlock source 1\n"

// Marshal returns the stored form: a header line, then each name and its
// contents in name order, each after its length as four big-endian bytes.
func (f Files) Marshal() []byte {
	b := []byte(header)
	for _, name := range f.Names() {
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(name))), name...)
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(f[name]))), f[name]...)
	}
	return b
}

// Unmarshal reverses Marshal. It does not apply [Files.Check], so a version
// stays readable even if the rules have tightened since it was stored.
func Unmarshal(b []byte) (Files, error) {
	b, ok := bytes.CutPrefix(b, []byte(header))
	if !ok {
		return nil, errors.New("stored source has an unknown format")
	}
	f := Files{}
	for last := ""; len(b) > 0; {
		name, rest, nameOK := cutField(b)
		data, rest, dataOK := cutField(rest)
		if !nameOK || !dataOK || string(name) <= last {
			return nil, fmt.Errorf("stored source is damaged after %d files", len(f))
		}
		last, b = string(name), rest
		f[last] = bytes.Clone(data)
	}
	return f, nil
}

func cutField(b []byte) (field, rest []byte, ok bool) {
	if len(b) < 4 {
		return nil, nil, false
	}
	size, b := binary.BigEndian.Uint32(b), b[4:]
	if uint64(size) > uint64(len(b)) {
		return nil, nil, false
	}
	return b[:size], b[size:], true
}
