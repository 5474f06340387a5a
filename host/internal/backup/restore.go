package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/archive"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/textfile"
)

// Restored is the result of Restore. A folder has no Created.
type Restored struct {
	About
	store.Restoration
}

// Restore replaces the store in dir with the one at path: a backup, or a store's folder
// such as the one that an earlier Restore set aside. All of it is checked first.
func Restore(ctx context.Context, dir, path, actor string, now time.Time) (Restored, error) {
	var done Restored
	staged, err := stage(ctx, dir, path, &done.About)
	if err != nil {
		return Restored{}, fmt.Errorf("nothing was restored: %w", err)
	}
	defer staged.Close()
	act := store.Act{Time: now, Actor: actor, Reason: "the store was restored from " + filepath.Base(path)}
	done.Contents = staged.Contents
	if done.Restoration, err = staged.Restore(ctx, act); err != nil {
		return Restored{}, fmt.Errorf("nothing was restored: %w", err)
	}
	return done, nil
}

func stage(ctx context.Context, dir, path string, about *About) (*store.Staged, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	fill := func(into string) error { return store.Copy(ctx, path, into) }
	if !info.IsDir() {
		file, err := os.Open(path)
		if err != nil {
			return nil, textfile.Unreadable(path, err)
		}
		defer file.Close()
		r, err := archive.NewReader(cancellable{ctx, file}, kind, limitFor(info.Size()), about)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		defer r.Close()
		if err := store.CheckFormat(about.Format); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		fill = func(into string) error {
			if err := unpack(r, into); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		}
	}
	staged, err := store.Stage(ctx, dir, fill)
	if errors.Is(err, store.ErrDamaged) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return staged, err
}

func unpack(r *archive.Reader, into string) error {
	root, err := os.OpenRoot(into)
	if err != nil {
		return err
	}
	defer root.Close()
	return r.Each(func(e archive.Entry) error {
		if !belongs(e.Header) {
			return fmt.Errorf("the entry %.100q has no place in a backup", e.Name)
		}
		if !strings.HasPrefix(e.Name, store.KeptFolder+"/") { // where a plugin's files keep their own
			e.Mode = 0o600
		}
		return e.Extract(root)
	})
}

// belongs allows a link only inside a folder that a tool wrote, where nothing follows it.
func belongs(h *tar.Header) bool {
	parts := strings.Split(h.Name, "/")
	switch {
	case h.Name == store.DatabaseFile:
		return h.Typeflag == tar.TypeReg
	case parts[0] == store.KeptFolder: // then a copy, then a granted folder
		return h.Typeflag == tar.TypeDir || len(parts) > 3
	case parts[0] != store.BlobsFolder:
		return false
	case len(parts) == 1:
		return h.Typeflag == tar.TypeDir
	}
	_, isBlob := store.BlobIn(parts[1])
	return isBlob && len(parts) == 2 && h.Typeflag == tar.TypeReg && h.Size <= store.MaxBlob+store.MaxBlob/100
}
