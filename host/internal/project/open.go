package project

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/foreign"
	"github.com/airlock/airlock/host/internal/pack"
	"github.com/airlock/airlock/host/internal/registry"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/textfile"
	"github.com/airlock/airlock/host/internal/web"
)

// Plugin is a module, and what came with it.
type Plugin struct {
	Module []byte
	foreign.Extras
	// Manifest is nil unless it came in a package.
	Manifest *pack.Manifest
	// Signer is the trusted key that signed it, if keys are trusted. Claimed is the
	// key that a package's signature names, which alone proves nothing.
	Signer, Claimed string
}

// An Opener gets the module of a plugin in any form. It compiles no module, and
// runs none.
type Opener struct {
	// Dir is where the operator is: it holds any airlock.lock.
	Dir string
	// Project gives the trusted keys and the references to pin. It may be nil.
	Project *config.Project
	// Sandbox and HTTP say how, and from where, a manifest's module may be fetched.
	Sandbox config.Sandbox
	HTTP    []string
	Hint    func(grant, value string) string
}

// Open takes a source file or folder, a .wasm file, an Extism manifest, a package
// file or an oci:// reference. It is for what the operator names, so ref may be a
// link, and a go.mod beside it may declare dependencies.
func (o Opener) Open(ctx context.Context, builder build.Builder, ref string) (*Plugin, error) {
	if IsReference(ref) {
		return o.openReference(ctx, ref)
	}
	target, err := filepath.EvalSymlinks(ref)
	if err != nil {
		return nil, textfile.Unreadable(ref, err)
	}
	if info, err := os.Stat(target); err == nil && filepath.Ext(target) == ".wasm" && info.Size() > host.MaxModule {
		return nil, &host.Error{Code: host.CodeInvalidModule, Message: fmt.Sprintf("%s is over the limit of %d MiB for a module", ref, host.MaxModule>>20)}
	}
	files, err := source.Read(target)
	if err != nil {
		return nil, err
	}
	p := &Plugin{}
	if module, ok := files.Wasm(); ok {
		p.Module, p.Extras = foreign.Detach(module)
		p.Signer, err = o.bareSigner(ref, files)
		return p, err
	}
	deps, err := build.ReadDeps(target)
	if err != nil {
		return nil, err
	}
	p.Module, err = builder.Module(ctx, files, deps)
	return p, err
}

// IsReference reports whether ref names a package or a manifest, where any other
// source names the plugin's own files.
func IsReference(ref string) bool {
	if info, err := os.Stat(ref); err == nil && info.IsDir() {
		return false
	}
	return registry.Is(ref) || foreign.IsManifest(ref)
}

func (o Opener) openReference(ctx context.Context, ref string) (*Plugin, error) {
	if registry.Is(ref) {
		return o.openPackage(ctx, ref)
	}
	p, main, err := o.readManifest(ref, o.Dir)
	if err != nil || p.Module != nil {
		return p, err
	}
	opts, err := o.Sandbox.Options()
	if err != nil {
		return nil, err
	}
	fetcher := foreign.Fetcher{Grants: web.Grants{Rules: o.HTTP, Proxy: opts.Proxy, RootCAs: opts.RootCAs}, Hint: o.Hint, CacheDir: inCache("fetched")}
	if p.Module, err = fetcher.Fetch(ctx, main); err != nil {
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	return p, nil
}

// readManifest leaves the module out if it is at a URL. Base is that of foreign.Module.Read.
func (o Opener) readManifest(path, base string) (p *Plugin, main foreign.Module, err error) {
	data, err := foreign.ReadFile(path, foreign.MaxManifest)
	if err != nil {
		return nil, main, err
	}
	p = &Plugin{}
	if p.Signer, err = o.signer(path, data); err != nil {
		return nil, main, err
	}
	m, err := foreign.ParseManifest(path, data)
	if err != nil {
		return nil, main, err
	}
	if p.Signer != "" && m.Main.Path != "" && m.Main.Hash == "" {
		return nil, main, fmt.Errorf(`%s: its signature does not cover the module: add that one's SHA-256 as "hash", and sign it again`, path)
	}
	if p.Extras = m.Extras; m.Main.URL == "" {
		if p.Module, err = m.Main.Read(filepath.Dir(path), base); err != nil {
			return nil, main, fmt.Errorf("%s: %w", path, err)
		}
	}
	return p, m.Main, nil
}

func (o Opener) openPackage(ctx context.Context, ref string) (*Plugin, error) {
	opened, err := o.resolver(ref).Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	m := opened.Manifest
	p := &Plugin{
		Module: opened.Module, Manifest: &m, Signer: opened.Signer,
		Extras: foreign.Extras{Package: opened.Digest, Kind: m.Kind, Export: m.Export, Contract: m.Contract},
	}
	p.Claimed, _ = opened.File.ClaimedSigner() // one that is broken claims nothing
	if m.Request != nil {
		if err := json.Unmarshal(m.Request, &p.Request); err != nil {
			return nil, fmt.Errorf("%s: the grants that it asks for are malformed: %w", ref, err)
		}
	}
	return p, nil
}

func inCache(folder string) string {
	if dir := CacheDir(); dir != "" {
		return filepath.Join(dir, folder)
	}
	return ""
}
