// Package pack reads, writes and signs packages: one file that holds a plugin's
// module, a manifest and, optionally, its source. It works on bytes in memory,
// and never touches the disk.
package pack

import (
	"encoding/json"

	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/source"
)

// Ext ends the name of a package file.
const Ext = ".airpkg"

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

// Manifest is what the author says about a plugin.
type Manifest struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Kind is "tool", "scorer" or "critic", and Export is the function to call.
	// Both are empty if the module does not show which it is.
	Kind     string            `json:"kind,omitempty"`
	Export   string            `json:"export,omitempty"`
	Contract contract.Contract `json:"contract,omitzero"`
	// Request is the grants that the plugin asks for, as config.Allow's JSON with
	// every host path left empty. It grants nothing.
	Request json.RawMessage `json:"request,omitempty"`
}
