package registry

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"

	oci "oras.land/oras-go/v2/registry"

	"github.com/airlock/airlock/host/internal/pack"
)

const scheme = "oci://"

// Is reports whether ref names a package: it is an oci:// reference, or a path
// that ends in [pack.Ext].
func Is(ref string) bool { return IsRemote(ref) || strings.EqualFold(filepath.Ext(ref), pack.Ext) }

// IsRemote reports whether ref is an oci:// reference.
func IsRemote(ref string) bool { return strings.HasPrefix(ref, scheme) }

// parse reads oci://HOST/REPOSITORY, then :TAG, @DIGEST or neither, which means :latest.
func parse(ref string) (oci.Reference, error) {
	const form = "write oci://HOST/REPOSITORY:TAG, with the repository in lower case"
	rest, ok := strings.CutPrefix(ref, scheme)
	if !ok {
		return oci.Reference{}, errors.New("not a reference: " + form)
	}
	if host, _, _ := strings.Cut(rest, "/"); !strings.ContainsAny(host, ".:") && host != "localhost" || !strings.Contains(rest, "/") {
		return oci.Reference{}, errors.New("there is no default registry: write oci://HOST/REPOSITORY:TAG, with a dot or a port in HOST")
	}
	parsed, err := oci.ParseReference(rest)
	switch {
	case err != nil:
		return oci.Reference{}, fmt.Errorf("%w: %s", err, form)
	case strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, "@"): // most likely a shell variable that is not set
		return oci.Reference{}, errors.New("the tag is empty: " + form)
	case strings.Contains(parsed.Reference, ":") && !validDigest.MatchString(parsed.Reference):
		return oci.Reference{}, errors.New("a digest must be sha256")
	}
	parsed.Reference = parsed.ReferenceOrDefault()
	return parsed, nil
}

// isLoopback goes by the spelling of a host, with or without a port, and asks no resolver.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

// named puts a reference before an error, without any password that was typed into it.
func named(ref string, err error) error {
	if u, parseErr := url.Parse(ref); IsRemote(ref) && parseErr == nil && u.User != nil {
		u.User = nil
		return fmt.Errorf("%s: a reference cannot hold a login: run docker login %s", u, u.Host)
	}
	return fmt.Errorf("%s: %w", ref, err)
}
