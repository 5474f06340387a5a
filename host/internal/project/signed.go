package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/host/internal/pack"
	"github.com/airlock/airlock/host/internal/registry"
	"github.com/airlock/airlock/host/internal/source"
)

// resolver pins ref only if the project names it, so that trying a package leaves
// airlock.lock alone.
func (o Opener) resolver(ref string) registry.Resolver {
	r := registry.Resolver{CacheDir: CacheDir()}
	if o.Project == nil {
		return r
	}
	r.Trusted = o.Project.TrustedKeys
	if slices.ContainsFunc(o.Project.Sources(), func(named string) bool { return named == ref || sameFile(named, ref) }) {
		r.Dir = o.Project.Dir
	}
	return r
}

// signer requires, if keys are trusted, that one of them signed data, which was
// read from path. The signature lies beside that.
func (o Opener) signer(path string, data []byte) (string, error) {
	if o.Project == nil || len(o.Project.TrustedKeys) == 0 {
		return "", nil
	}
	file, err := registry.ReadFile(path)
	if err != nil {
		return "", err
	}
	if file.Signature == nil {
		return "", fmt.Errorf("%s is not signed, and trusted_keys asks that all prebuilt code is: put its signature in %s, or use a signed package",
			path, filepath.Base(path)+pack.SignatureExt)
	}
	file.Data = data
	signer, err := file.Verify(o.Project.TrustedKeys)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return signer, nil
}

// bareSigner is signer for the files read from path, if they are a module.
func (o Opener) bareSigner(path string, files source.Files) (string, error) {
	module, ok := files.Wasm()
	if !ok {
		return "", nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, files.Names()[0])
	}
	return o.signer(path, module)
}
