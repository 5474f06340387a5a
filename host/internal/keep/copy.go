package keep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// allowance is what a copy may still take.
type allowance struct {
	bytes   int64
	entries int
}

var errTooLarge = fmt.Errorf("they are over the limit for a copy, of %d MiB and %d files", MaxBytes>>20, MaxEntries)

// copier copies from one folder to another, and cannot be led out of either.
type copier struct {
	from, to *os.Root
	left     *allowance
}

// copyTree copies what is in one folder into another, over any file of the same name.
func copyTree(ctx context.Context, from, to string, left *allowance) (err error) {
	c := copier{left: left}
	if c.from, err = os.OpenRoot(from); err != nil {
		return err
	}
	defer c.from.Close()
	if c.to, err = os.OpenRoot(to); err != nil {
		return err
	}
	defer c.to.Close()
	return c.folder(ctx, ".")
}

// folder does without fs.WalkDir, which refuses names that are not UTF-8.
func (c copier) folder(ctx context.Context, name string) error {
	dir, err := c.from.Open(name)
	if err != nil {
		return err
	}
	names, err := dir.Readdirnames(0)
	if err := errors.Join(err, dir.Close()); err != nil {
		return err
	}
	if c.left.entries -= len(names); c.left.entries < 0 {
		return errTooLarge
	}
	for _, each := range names {
		// What is removed meanwhile is left out.
		if err := c.entry(ctx, filepath.Join(name, each)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (c copier) entry(ctx context.Context, name string) error {
	info, err := c.from.Lstat(name)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case info.IsDir():
		// Its owner must be able to fill it, and later to remove it.
		if err := c.to.MkdirAll(name, info.Mode().Perm()|0o700); err != nil {
			return err
		}
		return errors.Join(c.to.Chmod(name, info.Mode().Perm()|0o700), c.folder(ctx, name))
	case info.Mode().IsRegular():
		return c.file(name, info)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := c.from.Readlink(name)
		if err != nil {
			return err
		}
		return c.to.Symlink(target, name)
	}
	return nil
}

func (c copier) file(name string, info fs.FileInfo) error {
	if c.left.bytes -= info.Size(); c.left.bytes < 0 {
		return errTooLarge
	}
	from, err := c.from.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := c.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.LimitReader(from, info.Size()))
	return errors.Join(err, to.Chmod(info.Mode().Perm()), to.Close(), c.to.Chtimes(name, time.Time{}, info.ModTime()))
}
