package registry

import (
	"bytes"
	"context"
	"errors"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/airlock/airlock/host/internal/pack"
)

// Push uploads a package and its signature, and moves ref's tag to them. It returns
// the digest of their OCI manifest, which is what airlock.lock pins.
func Push(ctx context.Context, ref string, file pack.File, m pack.Manifest) (digest string, err error) {
	target, err := parse(ref)
	if err != nil {
		return "", named(ref, err)
	}
	if validDigest.MatchString(target.Reference) {
		return "", named(ref, errors.New("a push needs a tag, not a digest"))
	}
	manifest, blobs, err := newArtifact(file, m)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(auth.AppendRepositoryScope(ctx, target, auth.ActionPull, auth.ActionPush), transferTimeout)
	defer cancel()
	if err := upload(ctx, connect(ctx, target), manifest, blobs); err != nil {
		return "", named(ref, explain(target.Registry, err))
	}
	return string(manifest.Digest), nil
}

// upload sends the manifest last, so that the tag never leads to half a package.
func upload(ctx context.Context, repository *remote.Repository, manifest blob, blobs []blob) error {
	for _, b := range blobs {
		there, err := repository.Blobs().Exists(ctx, b.Descriptor)
		if err == nil && !there {
			err = repository.Blobs().Push(ctx, b.Descriptor, bytes.NewReader(b.data))
		}
		if err != nil {
			return err
		}
	}
	return repository.PushReference(ctx, manifest.Descriptor, bytes.NewReader(manifest.data), repository.Reference.Reference)
}
