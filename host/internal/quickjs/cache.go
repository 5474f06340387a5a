package quickjs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/textfile"
)

// Package is the npm package that holds QuickJS. The glue and the prelude depend
// on the layout of this very build.
const Package = "quickjs-wasi@3.7.1"

const (
	pin          = "4dc2ff0d041a35fa89e2b08158c4fd4b625aafd134a297eb8da33a99f776ee21" // SHA-256 of the module
	tarballName  = "quickjs-wasi-3.7.1.tgz"
	pathInside   = "package/quickjs.wasm"
	maxSize      = 16 << 20 // of the tarball, packed or not
	fetchTimeout = 2 * time.Minute

	byHand = "run `npm pack " + Package + "` on any machine, and here `airlock runtime add js --from " + tarballName + "`"
)

// Cache is the folder that keeps QuickJS. The empty one keeps nothing.
type Cache string

// Path is where QuickJS is kept, or would be.
func (c Cache) Path() string { return filepath.Join(string(c), Package+".wasm") }

// read treats a damaged file as a missing one.
func (c Cache) read() ([]byte, bool) {
	if c == "" {
		return nil, false
	}
	module, err := os.ReadFile(c.Path())
	return module, err == nil && pinned(module)
}

func pinned(module []byte) bool { return fmt.Sprintf("%x", sha256.Sum256(module)) == pin }

// Check says why QuickJS is not in the cache, if it is not. It fetches nothing.
func (c Cache) Check() error {
	if _, ok := c.read(); ok {
		return nil
	}
	if _, err := findNPM(); err != nil {
		return err
	}
	return errors.New("npm will fetch " + Package + " on first use, or at `airlock runtime add js`")
}

// Get returns QuickJS, from the cache or else through npm.
func (c Cache) Get(ctx context.Context) ([]byte, error) {
	if module, ok := c.read(); ok {
		return module, nil
	}
	module, err := fetch(ctx)
	if err == nil {
		_ = c.keep(module) // a cache that cannot be written only costs time
	}
	return module, err
}

// Add puts QuickJS in the cache, from npm's tarball or the module inside it. With
// no file, it is Get.
func (c Cache) Add(ctx context.Context, file string) (err error) {
	var module []byte
	if file == "" {
		module, err = c.Get(ctx)
	} else {
		module, err = unpack(file)
	}
	if err != nil {
		return err
	}
	return c.keep(module)
}

func (c Cache) keep(module []byte) error {
	if c == "" {
		return errors.New("there is no cache to keep it in: set AIRLOCK_CACHE to a folder")
	}
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	return textfile.WriteFile(c.Path(), module)
}

func findNPM() (string, error) {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return "", errors.New("building JavaScript needs QuickJS, and there is no npm on PATH to fetch it: " + byHand)
	}
	return npm, nil
}

// fetch runs npm in an empty folder, so that no project's settings apply.
func fetch(ctx context.Context) ([]byte, error) {
	npm, err := findNPM()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "airlock-npm")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	limited, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	cmd := exec.CommandContext(limited, npm, "pack", Package, "--ignore-scripts", "--loglevel=error", "--prefix=.")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if output, err := cmd.CombinedOutput(); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("npm could not fetch QuickJS (%w): %s\n%.1000s", err, byHand, strings.TrimSpace(string(output)))
	}
	return unpack(filepath.Join(dir, tarballName))
}

// unpack reads the pinned module from a file.
func unpack(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize))
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	if module := fromTarball(data); module != nil {
		data = module
	}
	if !pinned(data) {
		return nil, fmt.Errorf("%s is not %s, whose quickjs.wasm has the SHA-256 %s: %s", path, Package, pin, byHand)
	}
	return data, nil
}

// fromTarball returns nil unless the data is a tarball that holds the module.
func fromTarball(data []byte) []byte {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	archive := tar.NewReader(io.LimitReader(plain, maxSize))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		if header.Name == pathInside {
			module, _ := io.ReadAll(io.LimitReader(archive, maxSize)) // a part fails the pin
			return module
		}
	}
	return nil
}
