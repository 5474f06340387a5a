package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Writer writes an archive. It records no owner.
type Writer struct {
	// Size is what has been written so far, as a Reader's limit counts it.
	Size int64

	packer *zstd.Encoder
	tar    *tar.Writer
	sums   sums
}

// NewWriter starts an archive. About is stored, as JSON, where a Reader finds it first.
func NewWriter(to io.Writer, kind Kind, about any) (*Writer, error) {
	text, err := json.MarshalIndent(index{kind, about}, "", "  ")
	if err != nil {
		return nil, err
	}
	packer, err := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithEncoderCRC(true))
	if err != nil {
		return nil, err
	}
	w := &Writer{packer: packer, tar: tar.NewWriter(packer)}
	return w, w.Add(indexEntry, append(text, '\n'))
}

// Add adds a file.
func (w *Writer) Add(name string, data []byte) error {
	return w.add(&tar.Header{Typeflag: tar.TypeReg, Name: name, Size: int64(len(data)), Mode: 0o600, ModTime: time.Unix(0, 0)}, bytes.NewReader(data))
}

func (w *Writer) add(header *tar.Header, content io.Reader) error {
	header.Format = tar.FormatGNU // which has room for any name, in any encoding
	w.Size += entryCost + header.Size
	if err := w.tar.WriteHeader(header); err != nil || content == nil {
		return err
	}
	_, err := io.Copy(io.MultiWriter(w.tar, w.sums.begin(header.Name)), content)
	return err
}

// AddTree adds the file or folder of this name in dir, if there is one, with its
// permissions and times. A link goes in as a link.
func (w *Writer) AddTree(dir, name string) error {
	if _, err := os.Lstat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return filepath.Walk(filepath.Join(dir, name), func(path string, info fs.FileInfo, err error) error {
		name, relErr := filepath.Rel(dir, path)
		if err := cmp.Or(err, relErr); err != nil {
			return err
		}
		return w.addPath(path, &tar.Header{Name: filepath.ToSlash(name), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}, info)
	})
}

func (w *Writer) addPath(path string, header *tar.Header, info fs.FileInfo) (err error) {
	switch {
	case info.IsDir():
		header.Typeflag = tar.TypeDir
		return w.add(header, nil)
	case info.Mode()&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(path); err != nil {
			return err
		}
		return w.add(header, nil)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	header.Typeflag, header.Size = tar.TypeReg, info.Size()
	return w.add(header, file)
}

// Close ends the archive.
func (w *Writer) Close() error {
	return cmp.Or(w.Add(sumsEntry, []byte(w.sums.String())), w.tar.Close(), w.packer.Close())
}
