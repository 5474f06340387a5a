package rollout

import (
	"bytes"
	"context"
	"fmt"

	"aead.dev/minisign"

	"github.com/airlock/airlock/host/internal/archive"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
)

var exportKind = archive.Kind{Name: "export", Format: 1}

// MaxExport is the limit on an export, and on what it unpacks to. It leaves room for the
// largest module, which a prebuilt plugin's source holds again.
const MaxExport = 160 << 20

// The entries of an export: the version's blobs, as the store has them.
const (
	sourceEntry   = "source"
	moduleEntry   = "module.wasm"
	contractEntry = "contract.json"
	requestEntry  = "request.json"
)

// Export returns a signed file that holds a version and its papers, for Import.
func (r Rollout) Export(ctx context.Context, id string, key minisign.PrivateKey) ([]byte, Papers, error) {
	v, err := r.version(ctx, id)
	switch {
	case err != nil:
		return nil, Papers{}, err
	case v.Removed():
		return nil, Papers{}, fmt.Errorf("%s is a removal, which has no code to export: run airlock propose %s --remove on the other host", v.ID, v.Tool)
	case v.Origin == project.OriginUpstream:
		return nil, Papers{}, fmt.Errorf("%s is an upstream's tool, which has no code to export: name that upstream in the other host's airlock.yaml", v.ID)
	case v.Module == "":
		return nil, Papers{}, fmt.Errorf("%s did not build, so there is nothing to export", v.ID)
	}
	papers, err := r.papers(ctx, v)
	if err != nil {
		return nil, Papers{}, err
	}
	file, err := r.packVersion(v, papers)
	if err != nil {
		return nil, Papers{}, fmt.Errorf("%s cannot be exported: %w", v.ID, err)
	}
	return archive.Sign(file, key), papers, nil
}

func (r Rollout) papers(ctx context.Context, v store.Version) (Papers, error) {
	d, err := r.Show(ctx, v.ID)
	if err != nil {
		return Papers{}, err
	}
	if err := r.showEvidence(d, v); err != nil { // of which Show only warns
		return Papers{}, err
	}
	p := papersOf(d)
	if d.Evidence != nil {
		against, err := r.version(ctx, d.Evidence.Live)
		p.Against = &Counterpart{against.ID, against.Source, against.Contract}
		return p, err
	}
	return p, nil
}

func (r Rollout) packVersion(v store.Version, papers Papers) ([]byte, error) {
	var file bytes.Buffer
	w, err := archive.NewWriter(&file, exportKind, papers)
	if err != nil {
		return nil, err
	}
	for _, part := range []struct {
		entry string
		blob  store.Hash
	}{{contractEntry, v.Contract}, {requestEntry, v.Request}, {sourceEntry, v.Source}, {moduleEntry, v.Module}} {
		data, err := r.Project.Store.Blob(part.blob)
		if err != nil {
			return nil, err
		}
		if err := w.Add(part.entry, data); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return file.Bytes(), err
}
