// Package pack reads, writes and signs packages: one file that holds a plugin's
// module, a manifest and, optionally, its source. It works on bytes in memory,
// and never touches the disk.
package pack

import (
	"crypto/sha256"
	"fmt"

	"github.com/airlock/airlock/host/internal/source"
)

// Ext ends the name of a package file.
const Ext = ".airpkg"

// MaxSize is the limit on a package file, and also on what it unpacks to. It
// leaves room for the largest module, source and manifest.
const MaxSize = 72 << 20

// The entries of the archive.
const (
	manifestEntry = "manifest.json"
	moduleEntry   = "module.wasm"
	sourceFolder  = "source/"
)

// Package is the content of a package file.
type Package struct {
	Manifest Manifest
	Module   []byte
	// Source is nil unless the author included it. It is for reading: nothing
	// shows that Module was built from it.
	Source source.Files
	// Digest identifies the file, as "sha256:" and hex.
	Digest string
	// Signer is the id of the trusted key that signed the file. It is empty where
	// no key is trusted, since a signature then shows nothing.
	Signer string
}

// Digest returns the SHA-256 of data, as OCI spells it.
func Digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
