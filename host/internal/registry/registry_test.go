package registry

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"aead.dev/minisign"
	"oras.land/oras-go/v2"

	"github.com/airlock/airlock/conformance/registrytest"
	"github.com/airlock/airlock/host/internal/pack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func newKey() (trusted []minisign.PublicKey, key minisign.PrivateKey) {
	public, key, err := minisign.GenerateKey(nil)
	return []minisign.PublicKey{must(public, err)}, key
}

func newFile(version string, signers ...minisign.PrivateKey) pack.File {
	file := pack.File{Data: must(pack.Write(pack.Manifest{Name: "near", Version: version}, []byte("module "+version), nil))}
	for _, key := range signers {
		file.Signature = pack.Sign(file.Data, key)
	}
	return file
}

func push(t *testing.T, ref string, file pack.File) (pin string) {
	t.Helper()
	return must(Push(t.Context(), ref, file, pack.Manifest{Name: "near"}))
}

func write(path string, data []byte) string {
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

func newResolver(t *testing.T) Resolver { return Resolver{Dir: t.TempDir(), CacheDir: t.TempDir()} }

func wantVersion(t *testing.T, r Resolver, ref, version string) {
	t.Helper()
	if p, err := r.Open(t.Context(), ref); err != nil || string(p.Module) != "module "+version {
		t.Fatalf("got %+v, %v, want version %s", p, err, version)
	}
}

func wantRefused(t *testing.T, r Resolver, ref string, parts ...string) {
	t.Helper()
	_, err := r.Open(t.Context(), ref)
	wantError(t, err, parts...)
}

func TestAPinOutlastsItsTagAndItsRegistry(t *testing.T) {
	server := registrytest.Start(t)
	ref, r := "oci://"+server.Host+"/team/near:1", newResolver(t)
	first := push(t, ref, newFile("1"))
	if again := push(t, ref, newFile("1")); again != first {
		t.Errorf("the same package got the pins %s and %s", first, again)
	}
	wantVersion(t, r, ref, "1")
	second := push(t, ref, newFile("2"))
	wantVersion(t, r, ref, "1")
	wantVersion(t, Resolver{Dir: r.Dir}, ref, "1")
	wantVersion(t, Resolver{CacheDir: r.CacheDir}, ref, "2")
	wantVersion(t, r, ref+"@"+first, "1")
	if pulled := must(r.Pull(t.Context(), []string{ref})); pulled[0].Pin != first {
		t.Errorf("a pull moved the pin: %+v", pulled)
	}

	pulled, dropped, err := r.Update(t.Context(), []string{ref}, []string{ref})
	if got, want := fmt.Sprint(pulled, dropped, err), fmt.Sprint([]Pulled{{ref, "near", "2", "", second, first}}, []string{ref + "@" + first}, nil); got != want {
		t.Errorf("the update gave %s, want %s", got, want)
	}
	must(0, os.Remove(server.BlobPath(second)))
	wantRefused(t, Resolver{Dir: r.Dir}, ref, "no longer has "+second, "pull --update "+ref)

	server.Stop()
	wantVersion(t, r, ref, "2")
	write(blobCache{dir: r.CacheDir}.path(pack.Digest(newFile("2").Data)), newFile("3").Data)
	wantRefused(t, r, ref, "the cache has no intact copy", "cannot reach "+server.Host)
}

func TestTrustedKeysHoldForTheRegistryAndTheCache(t *testing.T) {
	server := registrytest.Start(t)
	trusted, key := newKey()
	_, stranger := newKey()
	id, base := pack.KeyID(key.ID()), "oci://"+server.Host+"/near:"
	refused := map[string][]string{"unsigned": {"not signed", id}, "stranger": {pack.KeyID(stranger.ID()), id}, "altered": {"altered after", id}}
	push(t, base+"signed", newFile("1", key))
	push(t, base+"unsigned", newFile("1"))
	push(t, base+"stranger", newFile("1", stranger))
	push(t, base+"altered", pack.File{Data: []byte("not even zstd"), Signature: newFile("1", key).Signature})

	open := newResolver(t)
	strict := Resolver{Dir: open.Dir, CacheDir: open.CacheDir, Trusted: trusted}
	for tag, want := range refused {
		wantRefused(t, strict, base+tag, want...)
	}
	if pins := must(lock(open.Dir).read()); len(pins) > 0 {
		t.Errorf("what was refused is pinned: %v", pins)
	}
	must(open.Pull(t.Context(), []string{base + "signed", base + "unsigned", base + "stranger"}))
	server.Stop()
	wantRefused(t, strict, base+"unsigned", refused["unsigned"]...)
	wantRefused(t, strict, base+"stranger", refused["stranger"]...)
	if signer := must(strict.Open(t.Context(), base+"signed")).Signer; signer != id {
		t.Errorf("the signer is %q, want %s", signer, id)
	}
}

func TestWhatARegistryHoldsIsChecked(t *testing.T) {
	server := registrytest.Start(t)
	base, r := "oci://"+server.Host+"/near", newResolver(t)
	wantRefused(t, r, base+":absent", base+":absent: ", "no such package (404)")

	repository := connect(t.Context(), must(parse(base)))
	other := must(oras.PackManifest(t.Context(), repository, oras.PackManifestVersion1_0, "application/vnd.example.chart", oras.PackManifestOptions{}))
	must(0, repository.Tag(t.Context(), other, "chart"))
	wantRefused(t, r, base+":chart", "not an Airlock package", "application/vnd.example.chart")

	file := newFile("1")
	push(t, base, file)
	write(server.BlobPath(pack.Digest(file.Data)), bytes.ToUpper(file.Data)[:len(file.Data)])
	wantRefused(t, r, base+":latest", "does not have the digest")

	write(server.BlobPath(pack.Digest(file.Data)), file.Data)
	r.CacheDir = write(filepath.Join(r.CacheDir, "file"), nil)
	wantVersion(t, r, base, "1")
	_, err := r.Pull(t.Context(), []string{base})
	wantError(t, err, "cannot keep the package")
}

func TestDockersCredentials(t *testing.T) {
	server := registrytest.StartPrivate(t, "author", "s3cret")
	ref, dir := "oci://"+server.Host+"/near:1", t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	configure := func(text string) { write(filepath.Join(dir, "config.json"), []byte(text)) }
	for _, c := range [][2]string{
		{"{}", "(401), and Docker's config has none for it: run docker login " + server.Host},
		{server.DockerConfig("author:wrong"), "refused the login"},
		{server.DockerConfig("s3cret"), "is not USER:PASSWORD"},
		{"{", "cannot read Docker's credentials"},
		{`{"credsStore": "absent"}`, "docker-credential-absent"},
	} {
		configure(c[0])
		_, pushErr := Push(t.Context(), ref, newFile("1"), pack.Manifest{})
		_, pullErr := Resolver{}.Open(t.Context(), ref)
		wantError(t, pushErr, c[1])
		wantError(t, pullErr, c[1])
		if strings.Contains(fmt.Sprint(pushErr, pullErr), "s3cret") {
			t.Errorf("the password is in %q", pushErr)
		}
	}
	configure(server.DockerConfig("author:s3cret"))
	push(t, ref, newFile("1"))
	wantVersion(t, Resolver{}, ref, "1")

	if runtime.GOOS == "windows" { // the helper is a shell script
		return
	}
	helper := "#!/bin/sh\nread -r host\necho '{\"Username\": \"author\", \"Secret\": \"s3cret\"}'\n"
	must(0, os.Chmod(write(filepath.Join(dir, "docker-credential-test"), []byte(helper)), 0o700))
	t.Setenv("PATH", dir)
	configure(fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, server.Host))
	wantVersion(t, Resolver{}, ref, "1")
}
