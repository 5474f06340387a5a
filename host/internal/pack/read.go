package pack

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/source"
)

// Read unpacks a package file. It catches damage, but whoever alters a package on
// purpose can make it whole again: only [File.Verify] or a known digest shows that.
func Read(data []byte) (*Package, error) {
	archive, err := decompress(data)
	if err != nil {
		return nil, err
	}
	p, err := readArchive(archive)
	if err != nil {
		return nil, err
	}
	p.Digest = Digest(data)
	return p, nil
}

func readArchive(archive []byte) (*Package, error) {
	rest := bytes.NewReader(archive)
	r := reader{tar: tar.NewReader(rest)}
	x, err := r.readIndex()
	if err != nil {
		return nil, err
	}
	if err := r.readEntries(); err != nil {
		return nil, err
	}
	if padding := archive[len(archive)-rest.Len():]; len(bytes.TrimLeft(padding, "\x00")) > 0 {
		return nil, errors.New("the package has trailing data after the end of its archive")
	}
	if err := r.check(x); err != nil {
		return nil, err
	}
	return &Package{Manifest: x.Manifest, Module: r.module, Source: r.source}, nil
}

// A reader collects the entries of an archive.
type reader struct {
	tar        *tar.Reader
	module     []byte
	source     source.Files
	sourceSize int
}

func (r *reader) readIndex() (index, error) {
	header, err := r.tar.Next()
	if err != nil || header.Name != manifestEntry || header.Typeflag != tar.TypeReg {
		return index{}, fmt.Errorf("%w: it is not a tar archive that starts with %s", errNotPackage, manifestEntry)
	}
	text, err := r.content(header, maxManifest, fmt.Sprintf("%d MiB for a manifest", maxManifest>>20))
	if err != nil {
		return index{}, err
	}
	return parseIndex(text)
}

func (r *reader) readEntries() error {
	seen := map[string]bool{manifestEntry: true}
	for {
		header, err := r.tar.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // the next case names the path
			return fmt.Errorf("the package's archive is damaged: %w", err)
		case !fs.ValidPath(header.Name) && header.Typeflag != tar.TypeDir || strings.ContainsAny(header.Name, `\:`):
			return fmt.Errorf("the entry %.100q has a path that could lead out of the package", header.Name)
		case header.Typeflag != tar.TypeReg:
			return fmt.Errorf("the entry %.100q is a link, folder or special file: a package holds only regular files", header.Name)
		case seen[header.Name]:
			return fmt.Errorf("the entry %.100q is in the package twice", header.Name)
		}
		seen[header.Name] = true
		if err := r.add(header); err != nil {
			return err
		}
	}
}

func (r *reader) add(header *tar.Header) (err error) {
	name, isSource := strings.CutPrefix(header.Name, sourceFolder)
	switch {
	case header.Name == moduleEntry:
		r.module, err = r.content(header, host.MaxModule, fmt.Sprintf("%d MiB for a module", host.MaxModule>>20))
		return err
	case !isSource:
		return fmt.Errorf("the entry %.100q has no place in a package", header.Name)
	case len(r.source) == source.MaxFiles:
		return fmt.Errorf("the package's source is over the limit of %d files", source.MaxFiles)
	case r.source == nil:
		r.source = source.Files{}
	}
	r.source[name], err = r.content(header, source.MaxSize-r.sourceSize, fmt.Sprintf("%d MiB for all source", source.MaxSize>>20))
	r.sourceSize += len(r.source[name])
	return err
}

// content goes by the size in the header, since a sparse entry can be far larger than the archive.
func (r *reader) content(header *tar.Header, room int, limit string) ([]byte, error) {
	if header.Size > int64(room) {
		return nil, fmt.Errorf("the entry %.100q unpacks past the limit of %s", header.Name, limit)
	}
	data := make([]byte, header.Size)
	if _, err := io.ReadFull(r.tar, data); err != nil {
		return nil, fmt.Errorf("the package's archive is truncated in %.100q", header.Name)
	}
	return data, nil
}

// check holds what was read to the manifest.
func (r *reader) check(x index) error {
	if r.source != nil {
		if err := r.source.Check(); err != nil {
			return fmt.Errorf("the package's source: %w", err)
		}
	}
	switch {
	case r.module == nil:
		return fmt.Errorf("the package has no %s", moduleEntry)
	case Digest(r.module) != x.Module:
		return fmt.Errorf("the package was altered: %s does not have the digest that its manifest gives", moduleEntry)
	case !maps.Equal(digests(r.source), x.Source):
		return errors.New("the package was altered: its source is not what its manifest lists")
	}
	return nil
}
