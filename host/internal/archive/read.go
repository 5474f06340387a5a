package archive

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Reader reads an archive. Nothing that it gives is known to be whole until Each returns.
type Reader struct {
	kind     Kind
	unpacker *zstd.Decoder
	stream   *io.LimitedReader
	tar      *tar.Reader
	sums     sums
	seen     map[string]byte // the type of each entry
	limit    int64
	size     int64
}

// Entry is a file, a folder or a symbolic link. Its name is relative, does not lead
// upwards, and lies in no folder but those that came before it.
type Entry struct {
	*tar.Header
	io.Reader
}

// NewReader reads the start of an archive into about, and refuses another kind or a
// newer format. Limit bounds what it may unpack to. The caller closes the Reader.
func NewReader(from io.Reader, kind Kind, limit int64, about any) (*Reader, error) {
	unpacker, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	r := &Reader{kind: kind, unpacker: unpacker, limit: limit, seen: map[string]byte{indexEntry: tar.TypeReg}}
	r.stream = &io.LimitedReader{R: unpacker, N: limit}
	r.tar = tar.NewReader(r.stream)
	if err := r.readIndex(about); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close frees the Reader.
func (r *Reader) Close() { r.unpacker.Close() }

func (r *Reader) readIndex(about any) error {
	header, err := r.tar.Next()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zstd.ErrCRCMismatch) {
		return r.damaged(err)
	} else if err != nil || header.Name != indexEntry || header.Typeflag != tar.TypeReg || header.Size > maxIndex {
		return fmt.Errorf("this is not an Airlock %s, or its start is damaged: airlock %[1]s makes one", r.kind.Name)
	}
	text, err := io.ReadAll(io.TeeReader(r.tar, r.sums.begin(indexEntry)))
	if err != nil {
		return r.damaged(err)
	}
	var found Kind
	switch err := json.Unmarshal(text, &found); {
	case err != nil:
		return r.damaged(err)
	case found.Name != r.kind.Name:
		return fmt.Errorf("this is not an Airlock %s: its kind is %.40q", r.kind.Name, found.Name)
	case found.Format < 1 || found.Format > r.kind.Format:
		return fmt.Errorf("the %s has format %d, and this release knows formats up to %d: upgrade airlock", r.kind.Name, found.Format, r.kind.Format)
	}
	if err := json.Unmarshal(text, &index{About: about}); err != nil {
		return r.damaged(err)
	}
	return nil
}

func (r *Reader) damaged(cause error) error {
	switch {
	case r.stream.N <= 0 || r.size > r.limit:
		return fmt.Errorf("the %s unpacks past its limit of %d MiB", r.kind.Name, r.limit>>20)
	case errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s is truncated: get it again", r.kind.Name)
	}
	return fmt.Errorf("the %s is damaged or was altered (%w): get it again", r.kind.Name, cause)
}

// Each passes every entry to take, and then checks the checksums and the end.
func (r *Reader) Each(take func(Entry) error) error {
	for {
		header, err := r.tar.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // admit names the path
			return r.damaged(err)
		}
		if err := r.admit(header); err != nil {
			return err
		}
		if header.Name == sumsEntry {
			return r.checkEnd()
		}
		content := &content{Reader: r.tar}
		if header.Typeflag == tar.TypeReg {
			content.Reader = io.TeeReader(r.tar, r.sums.begin(header.Name))
		}
		if err = take(Entry{header, content}); err == nil {
			_, err = io.Copy(io.Discard, content)
		}
		if content.failed != nil {
			return r.damaged(content.failed)
		} else if err != nil {
			return err
		}
	}
}

// content remembers a failure to read, which tells it from a failure to write.
type content struct {
	io.Reader
	failed error
}

func (c *content) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		c.failed = err
	}
	return n, err
}

// admit goes by the size in the header, since a sparse entry can be far larger than the archive.
func (r *Reader) admit(h *tar.Header) error {
	r.size += entryCost + min(max(h.Size, 0), r.limit) + int64(len(h.Name)/entryCost*entryCost)
	switch parent := path.Dir(h.Name); {
	case r.size > r.limit:
		return r.damaged(nil)
	case !isLocal(h.Name):
		return fmt.Errorf("the entry %.100q has a path that could lead out of the %s", h.Name, r.kind.Name)
	case !slices.Contains([]byte{tar.TypeReg, tar.TypeDir, tar.TypeSymlink}, h.Typeflag):
		return fmt.Errorf("the entry %.100q is a hard link or a special file", h.Name)
	case r.seen[h.Name] != 0:
		return fmt.Errorf("the entry %.100q is in the %s twice", h.Name, r.kind.Name)
	case parent != "." && r.seen[parent] != tar.TypeDir:
		return fmt.Errorf("the entry %.100q is not in a folder of the %s", h.Name, r.kind.Name)
	}
	r.seen[h.Name] = h.Typeflag
	return nil
}

// isLocal takes a name that is not UTF-8, as a plugin's file may have.
func isLocal(name string) bool {
	return name != "." && name == path.Clean(name) && filepath.IsLocal(name) && filepath.ToSlash(name) == name
}

func (r *Reader) checkEnd() error {
	want := r.sums.String()
	listed, err := io.ReadAll(io.LimitReader(r.tar, int64(len(want))+1))
	if err != nil {
		return r.damaged(err)
	} else if string(listed) != want {
		return r.damaged(firstDifference(want, listed))
	}
	if _, err := r.tar.Next(); err == nil {
		return r.damaged(errors.New("an entry follows the checksums"))
	} else if !errors.Is(err, io.EOF) {
		return r.damaged(err)
	}
	// To reach the end is also what has zstd check its own sum, which covers the headers.
	switch n, err := r.unpacker.Read(make([]byte, 1)); {
	case n > 0:
		return r.damaged(errors.New("data follows its end"))
	case !errors.Is(err, io.EOF):
		return r.damaged(err)
	}
	return nil
}

func firstDifference(found string, listed []byte) error {
	for line := range strings.Lines(found) {
		var same bool
		if listed, same = bytes.CutPrefix(listed, []byte(line)); !same {
			_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
			return fmt.Errorf("%.100q does not match its checksum", name)
		}
	}
	return errors.New("it lacks a file that its checksums list")
}
