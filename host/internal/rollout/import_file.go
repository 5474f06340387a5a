package rollout

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"aead.dev/minisign"

	"github.com/airlock/airlock/host/internal/archive"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/source"
)

// unpackVersion reads an export, but nothing of it until its signature holds. The draft has no origin yet.
func unpackVersion(file []byte, trusted []minisign.PublicKey) (*draft, *Papers, error) {
	signed, signer, err := archive.Verify(file, trusted)
	if errors.Is(err, archive.ErrUnsigned) {
		return nil, nil, fmt.Errorf("%w, or is not an export: airlock export makes and signs one", err)
	} else if err != nil {
		return nil, nil, err
	}
	papers := &Papers{}
	r, err := archive.NewReader(bytes.NewReader(signed), exportKind, MaxExport, papers)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	papers.Signer = signer
	parts := map[string][]byte{sourceEntry: nil, moduleEntry: nil, contractEntry: nil, requestEntry: nil}
	err = r.Each(func(e archive.Entry) (err error) {
		if _, known := parts[e.Name]; !known || e.Typeflag != tar.TypeReg {
			return fmt.Errorf("the entry %.100q has no place in an export", e.Name)
		}
		parts[e.Name], err = io.ReadAll(e)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	d, err := draftFrom(parts, papers.Provenance)
	if err != nil {
		return nil, nil, fmt.Errorf("the export is malformed: %w", err)
	}
	return d, papers, nil
}

// draftFrom leaves out the run and the try, whose IDs mean something else here.
func draftFrom(parts map[string][]byte, p Provenance) (d *draft, err error) {
	d = &draft{
		module: parts[moduleEntry], trust: project.Trust{Candidate: true, Sealed: true},
		provenance: Provenance{Note: p.Note, Tokens: p.Tokens, Cost: p.Cost, Unconfined: p.Unconfined},
	}
	if d.files, err = source.Unmarshal(parts[sourceEntry]); err != nil {
		return nil, err
	}
	if _, isReference := d.files.Location(); !isReference { // checkout writes them out
		err = d.files.Check()
	}
	for name := range d.files {
		if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) {
			err = fmt.Errorf("its source has the path %.100q", name)
		}
	}
	return d, cmp.Or(err, p.Check(), json.Unmarshal(parts[contractEntry], &d.contract), json.Unmarshal(parts[requestEntry], &d.request))
}
