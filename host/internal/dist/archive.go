package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// archive is a release for one target. Its files go in order, with the commit's time and
// no owner. It has no entries for folders, which would change the modes of those that it
// is unpacked into.
type archive struct {
	target target
	stamp  stamp
	files  files
}

// folder holds all the files, and names the archive.
func (a archive) folder() string {
	return fmt.Sprintf("airlock_%s_%s_%s", a.stamp.version, a.target.os, a.target.arch)
}

func (a archive) pack() (name string, data []byte, err error) {
	extension, write := ".tar.gz", a.writeTar
	if a.target.os == "windows" {
		extension, write = ".zip", a.writeZip
	}
	var packed bytes.Buffer
	err = write(&packed)
	return a.folder() + extension, packed.Bytes(), err
}

func (a archive) writeTar(to io.Writer) error {
	compressed := gzip.NewWriter(to)
	w := tar.NewWriter(compressed)
	for _, name := range a.files.names() {
		header := &tar.Header{Name: a.folder() + "/" + name, Mode: int64(modeOf(name)), ModTime: a.stamp.committed, Size: int64(len(a.files[name]))}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := w.Write(a.files[name]); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressed.Close())
}

func (a archive) writeZip(to io.Writer) error {
	w := zip.NewWriter(to)
	for _, name := range a.files.names() {
		header := &zip.FileHeader{Name: a.folder() + "/" + name, Method: zip.Deflate, Modified: a.stamp.committed}
		header.SetMode(modeOf(name))
		file, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(a.files[name]); err != nil {
			return err
		}
	}
	return w.Close()
}

func modeOf(name string) fs.FileMode {
	if strings.HasPrefix(name, binDir) {
		return 0o755
	}
	return 0o644
}
