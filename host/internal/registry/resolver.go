// Package registry finds the package that a reference names, in a file or in an
// OCI registry, and holds it to airlock.lock and to the trusted keys.
package registry

import (
	"cmp"
	"context"
	"fmt"

	"aead.dev/minisign"

	"github.com/airlock/airlock/host/internal/pack"
)

// A Resolver opens packages. It is safe for concurrent use, also by several processes.
type Resolver struct {
	// Dir holds airlock.lock. With "" nothing is pinned.
	Dir string
	// CacheDir keeps what was fetched. With "" each Open fetches again.
	CacheDir string
	// Trusted, unless it is empty, lists the keys of which one must have signed a package.
	Trusted []minisign.PublicKey
}

// Resolved is a package that has passed every check.
type Resolved struct {
	*pack.Package
	File pack.File
	// Pin is the digest of the file or, for a reference, of its OCI manifest.
	Pin string
}

// Open returns the package that ref names, and pins it if this is its first use.
// The pin and the signature are checked each time, before anything is unpacked. A
// pinned reference that is in the cache needs no network. A relative path is taken
// from the working folder.
func (r Resolver) Open(ctx context.Context, ref string) (*pack.Package, error) {
	found, err := r.Resolve(ctx, ref)
	return found.Package, err
}

// Resolve is Open, for a caller that also wants the file.
func (r Resolver) Resolve(ctx context.Context, ref string) (Resolved, error) {
	l, cache := lock(r.Dir), blobCache{dir: r.CacheDir}
	key, err := l.key(ref)
	if err != nil {
		return Resolved{}, err
	}
	current, err := l.read()
	if err != nil {
		return Resolved{}, err
	}
	found, err := r.load(ctx, ref, current[key], cache)
	if err != nil || current[key] != "" {
		return found, err
	}
	pin := found.Pin
	if err := l.edit(func(p pins) { pin = cmp.Or(p[key], pin); p[key] = pin }); err != nil {
		return Resolved{}, err
	}
	if pin != found.Pin { // another process was first, and found something else
		return r.load(ctx, ref, pin, cache)
	}
	return found, nil
}

// load gets what pin names or, without one, what ref names now.
func (r Resolver) load(ctx context.Context, ref, pin string, cache blobCache) (found Resolved, err error) {
	if !IsRemote(ref) {
		if found.File, err = ReadFile(ref); err != nil {
			return Resolved{}, err
		}
		found.Pin = pack.Digest(found.File.Data)
	} else if found.File, found.Pin, err = download(ctx, ref, pin, cache); err != nil {
		return Resolved{}, named(ref, err)
	}
	signer, err := found.File.Verify(r.Trusted)
	switch {
	case err != nil && pin != "" && IsRemote(ref):
		err = fmt.Errorf("%w. If it has been pushed again since it was pinned, run airlock pull --update %s", err, ref)
	case err == nil && pin != "" && pin != found.Pin:
		err = fmt.Errorf("the package has changed: it is %s, and %s pins %s. To accept it, run airlock pull --update %s", found.Pin, LockFile, pin, ref)
	case err == nil:
		found.Package, err = pack.Read(found.File.Data)
	}
	if err != nil {
		return Resolved{}, named(ref, err)
	}
	found.Signer = signer
	return found, nil
}
