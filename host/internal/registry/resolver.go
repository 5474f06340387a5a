// Package registry finds the package that a reference names, in a file or in an
// OCI registry, and holds it to airlock.lock and to the trusted keys.
package registry

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"aead.dev/minisign"

	"github.com/airlock/airlock/host/internal/pack"
)

const scheme = "oci://"

// Is reports whether ref names a package: it is an oci:// reference, or a path
// that ends in [pack.Ext].
func Is(ref string) bool { return IsRemote(ref) || strings.EqualFold(filepath.Ext(ref), pack.Ext) }

// IsRemote reports whether ref is an oci:// reference.
func IsRemote(ref string) bool { return strings.HasPrefix(ref, scheme) }

// A Resolver opens packages. It is safe for concurrent use, also by several processes.
type Resolver struct {
	// Dir holds airlock.lock. With "" nothing is pinned.
	Dir string
	// CacheDir keeps what was fetched. With "" each Open fetches again.
	CacheDir string
	// Trusted, unless it is empty, lists the keys of which one must have signed a package.
	Trusted []minisign.PublicKey
}

// Open returns the package that ref names.
func (r Resolver) Open(ctx context.Context, ref string) (*pack.Package, error) {
	return nil, errors.ErrUnsupported
}
