package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Copy writes the store in from, as it is at one moment, into an empty folder: the
// database, and the blobs and kept folders that this needs. It holds up no writer, and
// does not upgrade from. What is missing is left out, for Stage to find.
func Copy(ctx context.Context, from, into string) error {
	if _, err := os.Stat(filepath.Join(from, DatabaseFile)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store in %s", from)
	}
	s, err := connect(ctx, from)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := s.db.ExecContext(ctx, `VACUUM INTO $1`, address(filepath.Join(into, DatabaseFile), nil)); err != nil {
		return fmt.Errorf("cannot copy the store in %s: %w", s.dir, err)
	}
	copied, err := connect(ctx, into)
	if err != nil {
		return err
	}
	defer copied.Close()
	if err := copied.migrate(ctx); err != nil {
		return err
	}
	return copied.Update(ctx, func(tx *Tx) error { return cmp.Or(copied.takeBlobs(tx, s), copied.takeFolders(tx, s)) })
}

func (s *Store) takeBlobs(tx *Tx, from *Store) error {
	needed, err := tx.neededBlobs()
	if err := cmp.Or(err, os.Mkdir(s.blobsDir(), 0o700)); err != nil {
		return err
	}
	for hash := range needed {
		if !hash.valid() {
			continue
		}
		if err := linkFile(from.blobPath(hash), s.blobPath(hash)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// takeFolders forgets a copy that is gone, or that a promotion has given up meanwhile
// and may be halfway through removing.
func (s *Store) takeFolders(tx *Tx, from *Store) error {
	names, err := tx.neededFolders()
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isFolderName(name) }) {
		failed := linkTree(filepath.Join(from.KeptDir(), name), filepath.Join(s.KeptDir(), name))
		still, err := Get(tx.ctx, from, (*Tx).neededFolders)
		if err == nil && (!slices.Contains(still, name) || errors.Is(failed, fs.ErrNotExist)) {
			failed = errors.Join(tx.ForgetFolders(name), os.RemoveAll(filepath.Join(s.KeptDir(), name)))
		}
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
	}
	return nil
}

// linkTree is linkFile for all in a folder. What is there already stays.
func linkTree(from, to string) error {
	return filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		switch target := to + path[len(from):]; {
		case info.IsDir():
			err = makeFolder(target, info.Mode().Perm()|0o700)
		case info.Mode().IsRegular():
			err = linkFile(path, target)
		case info.Mode()&fs.ModeSymlink != 0:
			if path, err = os.Readlink(path); err == nil {
				err = os.Symlink(path, target)
			}
		}
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}

// makeFolder does not take a link for one: a kept folder may hold links that lead anywhere.
func makeFolder(path string, mode fs.FileMode) error {
	if info, err := os.Lstat(path); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder, and one belongs there: move it away", path)
	}
	return cmp.Or(os.MkdirAll(path, 0o700), os.Chmod(path, mode))
}

// linkFile gives a file that never changes a second name or, where that cannot be, copies it.
func linkFile(from, to string) error {
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(info.Mode().Perm()), target.Sync(), target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
