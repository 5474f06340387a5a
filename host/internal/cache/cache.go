// Package cache keeps metered modules on disk, each in a folder where an engine
// may also keep its machine code.
//
// The cache only saves time: an entry that is missing, damaged or cannot be
// written is made again, and the folder can be deleted at any moment.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/meter"
)

// Cache is a folder. The empty one keeps nothing.
type Cache string

// maxSize is the size past which the entries used longest ago are removed.
const maxSize = 2 << 30

// Entry is the folder of one module, or empty.
type Entry string

// Entry gives the folder for a module.
func (c Cache) Entry(module []byte) Entry {
	if c == "" {
		return ""
	}
	return Entry(filepath.Join(string(c), "modules", fmt.Sprintf("%x-%d", sha256.Sum256(module), meter.Version)))
}

// Dir names a folder inside the entry, or nothing if the entry is empty.
func (e Entry) Dir(name string) string {
	if e == "" {
		return ""
	}
	return filepath.Join(string(e), name)
}

// Meter returns the entry's module, metered.
func (e Entry) Meter(module []byte) (*meter.Module, error) {
	if e == "" {
		return meter.Rewrite(module)
	}
	if m := e.read(); m != nil {
		_ = os.Chtimes(string(e), time.Time{}, time.Now())
		return m, nil
	}
	m, err := meter.Rewrite(module)
	if err == nil {
		trim(filepath.Dir(string(e)), maxSize)
		_ = e.write(m)
	}
	return m, err
}

func (e Entry) file() string { return filepath.Join(string(e), "metered") }

// The file is a gob, and then its checksum.
const checksumSize = 4

func checksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}

func (e Entry) read() *meter.Module {
	data, err := os.ReadFile(e.file())
	end := len(data) - checksumSize
	if err != nil || end < 0 || !bytes.Equal(checksum(data[:end]), data[end:]) {
		return nil
	}
	var m meter.Module
	if gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&m) != nil {
		return nil
	}
	return &m
}

// write needs no lock and no rename: a torn file fails its checksum.
func (e Entry) write(m *meter.Module) error {
	var buf bytes.Buffer
	if err := gob.NewEncoder(&buf).Encode(m); err != nil {
		return err
	}
	if err := os.MkdirAll(string(e), 0o700); err != nil {
		return err
	}
	return os.WriteFile(e.file(), append(buf.Bytes(), checksum(buf.Bytes())...), 0o600)
}

// trim removes the entries of dir that were used longest ago, down to limit bytes.
func trim(dir string, limit int64) {
	children, _ := os.ReadDir(dir)
	var entries []fs.FileInfo
	for _, child := range children {
		if info, err := child.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if limit -= size(path); limit < 0 {
			_ = os.RemoveAll(path)
		}
	}
}

func size(dir string) (total int64) {
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		if child.IsDir() {
			total += size(filepath.Join(dir, child.Name()))
		} else if info, err := child.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}
