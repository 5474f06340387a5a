package pack

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/airlock/airlock/host/internal/source"
)

// Write returns a package file. Files may be nil. The same arguments give the
// same bytes, and what [Read] would refuse is an error.
func Write(m Manifest, module []byte, files source.Files) ([]byte, error) {
	manifest, err := json.MarshalIndent(index{Format: format, Manifest: m, Module: Digest(module), Source: digests(files)}, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifestEntry, err)
	}
	entries := []entry{{manifestEntry, append(manifest, '\n')}, {moduleEntry, module}}
	for _, name := range files.Names() {
		entries = append(entries, entry{sourceFolder + name, files[name]})
	}
	archive, err := writeArchive(entries)
	if err != nil {
		return nil, err
	}
	if _, err := readArchive(archive); err != nil {
		return nil, err
	}
	return compress(archive)
}

type entry struct {
	name string
	data []byte
}

// writeArchive records nothing of the machine: no owner, time or umask.
func writeArchive(entries []entry) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, e := range entries {
		header := tar.Header{Name: e.name, Size: int64(len(e.data)), Mode: 0o644, ModTime: time.Unix(0, 0), Format: tar.FormatPAX}
		if err := w.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := w.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
