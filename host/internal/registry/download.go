package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	spec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/airlock/airlock/host/internal/pack"
	"github.com/airlock/airlock/host/internal/textfile"
)

// download gets a package from the cache or its registry: by the digest in ref, else
// by pin, else by tag. It also returns the digest of the OCI manifest.
func download(ctx context.Context, ref, pin string, cache blobCache) (file pack.File, digest string, err error) {
	target, err := parse(ref)
	if err != nil {
		return pack.File{}, "", err
	}
	pinned := pin != "" && !validDigest.MatchString(target.Reference)
	if pinned {
		target.Reference = pin
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	d := downloader{cache: cache, repository: sync.OnceValue(func() *remote.Repository { return connect(ctx, target) })}
	file, digest, err = d.artifact(ctx, target.Reference)
	switch {
	case err == nil:
		return file, digest, nil
	case pinned && errors.Is(err, errdef.ErrNotFound):
		err = fmt.Errorf("the registry no longer has %s (404), which %s pins: to take what the tag has now, run airlock pull --update %s", pin, LockFile, ref)
	case pinned:
		err = fmt.Errorf("the cache has no intact copy, and %w", explain(target.Registry, err))
	default:
		err = explain(target.Registry, err)
	}
	return pack.File{}, "", err
}

// A downloader reaches for the registry only when the cache lacks something.
type downloader struct {
	cache      blobCache
	repository func() *remote.Repository
}

func (d downloader) artifact(ctx context.Context, tagOrDigest string) (file pack.File, digest string, err error) {
	manifest, err := d.manifest(ctx, tagOrDigest)
	if err != nil {
		return file, "", err
	}
	found, err := parseArtifact(manifest)
	if err != nil {
		return file, "", err
	}
	if file.Data, err = d.layer(ctx, *found.data); err == nil && found.signature != nil {
		file.Signature, err = d.layer(ctx, *found.signature)
	}
	return file, pack.Digest(manifest), err
}

func (d downloader) manifest(ctx context.Context, tagOrDigest string) ([]byte, error) {
	if data, ok := d.cache.get(tagOrDigest); ok {
		return data, nil
	}
	described, body, err := d.repository().FetchReference(ctx, tagOrDigest)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if described.Size > maxManifest {
		return nil, fmt.Errorf("the registry's manifest is over the limit of %d MiB", maxManifest>>20)
	}
	return d.receive(body, described)
}

func (d downloader) layer(ctx context.Context, described spec.Descriptor) ([]byte, error) {
	if data, ok := d.cache.get(string(described.Digest)); ok {
		return data, nil
	}
	body, err := d.repository().Blobs().Fetch(ctx, described)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return d.receive(body, described)
}

// receive reads no more than the size described.
func (d downloader) receive(body io.Reader, described spec.Descriptor) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, described.Size))
	if err != nil {
		return nil, fmt.Errorf("the download broke off: %w", err)
	}
	if pack.Digest(data) != string(described.Digest) {
		return nil, fmt.Errorf("what the registry sent does not have the digest %s: it is damaged or was altered", described.Digest)
	}
	return data, d.cache.put(data)
}

// blobCache keeps downloads in a folder, each under its digest. Nothing in it is
// trusted: a file that does not have that digest counts as missing.
type blobCache struct {
	dir string // "" keeps nothing
	// required makes it an error that something cannot be kept.
	required bool
}

func (c blobCache) path(digest string) string {
	return filepath.Join(c.dir, "packages", strings.Replace(digest, ":", "-", 1))
}

func (c blobCache) get(digest string) ([]byte, bool) {
	if c.dir == "" || !validDigest.MatchString(digest) {
		return nil, false
	}
	data, err := readBounded(c.path(digest))
	return data, err == nil && pack.Digest(data) == digest
}

func (c blobCache) put(data []byte) error {
	err := errors.New("there is no cache")
	if path := c.path(pack.Digest(data)); c.dir != "" {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = textfile.WriteFile(path, data)
		}
	}
	if err != nil && c.required {
		return fmt.Errorf("cannot keep the package (%w): set AIRLOCK_CACHE to a folder that can be written", err)
	}
	return nil
}
