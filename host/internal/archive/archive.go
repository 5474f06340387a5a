// Package archive reads and writes the files that Airlock's backups and exports are: a
// tar archive, compressed with zstd, that starts with its kind and format and ends with
// the checksums of all in it. Both directions stream.
//
// The checksums catch damage. Only a signature shows who made a file: see Sign.
package archive

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"strings"
)

// Kind is what an archive holds.
type Kind struct {
	Name string `json:"kind"`
	// Format is the one that is written, and the newest that is read.
	Format int `json:"format"`
}

// The entries that every archive starts and ends with.
const (
	indexEntry = "airlock.json"
	sumsEntry  = "SHA256SUMS"
)

const (
	maxIndex = 16 << 20
	window   = 8 << 20
	// entryCost is what an entry counts for besides its content: about the block that it takes on a disk.
	entryCost = 4 << 10
)

// index is the content of the first entry.
type index struct {
	Kind
	About any `json:"about"`
}

// sums lists the checksums of files as sha256sum does, so that it can check them too.
type sums struct {
	text strings.Builder
	name string
	file hash.Hash // of the one that is under way
}

// begin starts a file, whose content is to be written to what it returns.
func (s *sums) begin(name string) hash.Hash {
	s.end()
	s.name, s.file = name, sha256.New()
	return s.file
}

var escapeName = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

func (s *sums) end() {
	if s.file == nil {
		return
	}
	name := escapeName.Replace(s.name)
	if name != s.name {
		s.text.WriteByte('\\')
	}
	fmt.Fprintf(&s.text, "%x  %s\n", s.file.Sum(nil), name)
	s.file = nil
}

func (s *sums) String() string {
	s.end()
	return s.text.String()
}
