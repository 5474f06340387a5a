package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// MaxBlob is the size of the largest blob, before compression.
const MaxBlob = 256 << 20

// ErrDamaged is returned, wrapped, for a blob that is missing or is not what was put.
var ErrDamaged = errors.New("damaged")

// Hash is a SHA-256 in lower-case hex. A blob's is that of its uncompressed content.
type Hash string

// HashOf returns the hash of data.
func HashOf(data []byte) Hash {
	sum := sha256.Sum256(data)
	return Hash(hex.EncodeToString(sum[:]))
}

var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	})
	decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxBlob))
	})
)

// Put stores data durably and returns its hash. It repairs a damaged copy. Put
// a blob before the transaction that refers to it: a crash between the two then
// leaves only an unused file.
func (s *Store) Put(data []byte) (Hash, error) {
	if len(data) > MaxBlob {
		return "", fmt.Errorf("cannot store %d bytes: the limit for a blob is %d MiB", len(data), MaxBlob>>20)
	}
	hash := HashOf(data)
	if _, err := s.Blob(hash); err == nil {
		return hash, nil
	}
	enc, err := encoder()
	if err != nil {
		return "", err
	}
	if err := writeDurably(s.blobPath(hash), enc.EncodeAll(data, nil)); err != nil {
		return "", fmt.Errorf("cannot write to the store: %w", err)
	}
	return hash, nil
}

// Blob returns the data that has this hash, which it checks.
func (s *Store) Blob(hash Hash) ([]byte, error) {
	if sum, err := hex.DecodeString(string(hash)); err != nil || len(sum) != sha256.Size {
		return nil, fmt.Errorf("the store is %w: %q is not the name of a blob", ErrDamaged, hash)
	}
	path := s.blobPath(hash)
	packed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(path, "is missing")
	} else if err != nil {
		return nil, err
	}
	dec, err := decoder()
	if err != nil {
		return nil, err
	}
	data, err := dec.DecodeAll(packed, nil)
	if err != nil || HashOf(data) != hash {
		return nil, damaged(path, "does not match its hash")
	}
	return data, nil
}

// PutJSON stores value as a blob of JSON.
func (s *Store) PutJSON(value any) (Hash, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return s.Put(data)
}

// BlobJSON decodes a blob that PutJSON stored.
func (s *Store) BlobJSON(hash Hash, into any) error {
	data, err := s.Blob(hash)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (s *Store) blobPath(hash Hash) string {
	return filepath.Join(s.dir, "blobs", string(hash)+".zst")
}

func damaged(path, how string) error {
	return fmt.Errorf("the store is %w: %s %s; restore it from a backup (or, for a source or module, propose that source again)", ErrDamaged, path, how)
}

// writeDurably leaves either all of data at path or what was there, even if the power fails.
func writeDurably(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)))
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" { // where a folder cannot be flushed
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
