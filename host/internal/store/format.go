package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// CheckFormat refuses the format of a store that a newer release wrote.
func CheckFormat(format int) error {
	if format < 0 || format > len(migrations) {
		return fmt.Errorf("the store has format %d, and this release knows formats up to %d: upgrade airlock", format, len(migrations))
	}
	return nil
}

// CheckFormatIn is CheckFormat for the store in dir, for whoever would write there before Open.
func CheckFormatIn(ctx context.Context, dir string) error {
	return CheckFormat(formatOnDisk(ctx, filepath.Join(dir, DatabaseFile)))
}

// formatOnDisk returns a database's format, or 0 if it cannot tell. It changes no byte and
// makes no file, which an ordinary connection would: the last to close moves the
// write-ahead log into the database.
func formatOnDisk(ctx context.Context, path string) (format int) {
	// SQLite must do the reading, since to close the file would end this process's locks on it.
	db, err := sql.Open("sqlite", address(path, url.Values{"mode": {"ro"}, "immutable": {"1"}}))
	if err != nil {
		return 0
	}
	defer db.Close()
	_ = db.QueryRowContext(ctx, formatQuery).Scan(&format) // the real connection will say what is wrong
	return max(format, formatInJournal(path+"-wal"))
}

// formatInJournal finds the format in the last copy of page 1 that a write-ahead log
// has committed. See section 4.1 of SQLite's "Database File Format".
func formatInJournal(path string) (committed int) {
	const headerSize, frameHeaderSize, userVersionAt = 32, 24, 60
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var header [headerSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return 0
	}
	number := binary.BigEndian.Uint32
	pageSize, salt := int64(number(header[8:])), header[16:24]
	var frame [frameHeaderSize + userVersionAt + 4]byte
	for at, pending := int64(headerSize), 0; ; at += frameHeaderSize + pageSize {
		if _, err := file.ReadAt(frame[:], at); err != nil || !bytes.Equal(frame[8:16], salt) {
			return committed
		}
		if page := number(frame[0:]); page == 1 {
			pending = int(number(frame[frameHeaderSize+userVersionAt:]))
		}
		if commits := number(frame[4:]) != 0; commits {
			committed = pending
		}
	}
}
