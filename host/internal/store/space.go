package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ErrFull matches the error of a write for which the disk, a quota or a limit on the size
// of files had no room. A transaction that fails with it has changed nothing.
var ErrFull = errors.New("the disk is full")

// fullError has words of its own: SQLite may call a full disk "disk I/O error (4874)".
type fullError struct {
	dir   string
	cause error
}

func (e fullError) Error() string {
	return fmt.Sprintf("%v (or a quota is reached), so nothing more can be stored in %s: make room, and try again", ErrFull, e.dir)
}

func (e fullError) Unwrap() []error { return []error{ErrFull, e.cause} }

// explain words the error of a write that found no room, and returns any other as it is.
func (s *Store) explain(err error) error {
	if err == nil || errors.Is(err, ErrFull) {
		return err
	}
	cause := err
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() {
		case codes.SQLITE_FULL:
			return fullError{s.dir, err}
		case codes.SQLITE_IOERR_WRITE, codes.SQLITE_IOERR_SHMSIZE: // SQLite keeps the system's reason to itself
			cause = s.tryWriting()
		}
	}
	if errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) || errors.Is(cause, syscall.EFBIG) {
		return fullError{s.dir, err}
	}
	return err
}

func (s *Store) tryWriting() error {
	probe := filepath.Join(s.dir, "probe.tmp")
	defer os.Remove(probe)
	return takeRoom(probe)
}

// reserveSize is twice that of the index which SQLite must write even to read a store.
const reserveSize = 64 << 10

// takeRoom writes a file of reserveSize that no file system can compress.
func takeRoom(path string) error {
	filling := make([]byte, reserveSize)
	_, _ = rand.Read(filling) // it never fails
	return os.WriteFile(path, filling, 0o600)
}

// withReserve runs open. If the disk is full it gives up a file that is kept for the
// purpose, so that a server can still start. It puts the file back once there is room.
func (s *Store) withReserve(open func() error) error {
	reserve := filepath.Join(s.dir, "reserve")
	err := s.explain(open())
	if errors.Is(err, ErrFull) && os.Remove(reserve) == nil {
		return s.explain(open())
	} else if err != nil {
		return err
	}
	if info, err := os.Stat(reserve); (err != nil || info.Size() != reserveSize) && takeRoom(reserve) != nil {
		_ = os.Remove(reserve) // a part of it would only be in the way
	}
	return nil
}
