package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"aead.dev/minisign"
	"github.com/klauspost/compress/zstd"
)

var parcel = Kind{Name: "parcel", Format: 2}

const limit = 1 << 20

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func written(kind Kind, fill func(*Writer)) []byte {
	var file bytes.Buffer
	w := must(NewWriter(&file, kind, "about"))
	fill(w)
	check(w.Close())
	return file.Bytes()
}

func holding(headers ...tar.Header) []byte {
	return written(parcel, func(w *Writer) {
		for _, h := range headers {
			var content io.Reader
			if h.Typeflag == tar.TypeReg {
				content = strings.NewReader(strings.Repeat("x", int(h.Size)))
			}
			check(w.add(&h, content))
		}
	})
}

func file(name string, size int64) tar.Header {
	return tar.Header{Typeflag: tar.TypeReg, Name: name, Size: size}
}

func read(file []byte, take func(Entry) error) error {
	r, err := NewReader(bytes.NewReader(file), parcel, limit, new(string))
	if err != nil {
		return err
	}
	defer r.Close()
	return r.Each(take)
}

func ignore(Entry) error { return nil }

var packer, unpacker = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))), must(zstd.NewReader(nil))

func unpacked(file []byte) []byte { return must(unpacker.DecodeAll(file, nil)) }

func TestATreeComesBackAsItWas(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs links, and a name that is not UTF-8")
	}
	from, to := t.TempDir(), t.TempDir()
	odd := "tree/\xff\n\\" + strings.Repeat("long", 50)
	check(errors.Join(os.Mkdir(filepath.Join(from, "tree"), 0o750), os.WriteFile(filepath.Join(from, odd), []byte("text"), 0o500),
		os.Symlink("../../elsewhere", filepath.Join(from, "tree/link"))))
	root := must(os.OpenRoot(to))
	defer root.Close()
	check(read(written(parcel, func(w *Writer) { check(w.AddTree(from, "tree")) }), func(e Entry) error { return e.Extract(root) }))
	if string(must(root.ReadFile(odd))) != "text" || must(root.Stat(odd)).Mode() != 0o500 || must(root.Readlink("tree/link")) != "../../elsewhere" {
		t.Error("it came back otherwise")
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	good := holding(file("a", 5))
	for _, tt := range []struct {
		file []byte
		want string
	}{
		{[]byte("some text, and no archive"), "not an Airlock parcel"},
		{written(Kind{"other", 1}, func(*Writer) {}), `its kind is "other"`},
		{written(Kind{"parcel", 3}, func(*Writer) {}), "upgrade airlock"},
		{holding(file("../a", 1)), "could lead out"},
		{holding(file("/a", 1)), "could lead out"},
		{holding(file("a", 1), file("a", 1)), "twice"},
		{holding(tar.Header{Typeflag: tar.TypeSymlink, Name: "a", Linkname: ".."}, file("a/b", 1)), "not in a folder"},
		{holding(tar.Header{Typeflag: tar.TypeLink, Name: "a", Linkname: indexEntry}), "hard link"},
		{holding(tar.Header{Typeflag: tar.TypeFifo, Name: "a"}), "special file"},
		{holding(file("a", limit)), "past its limit of 1 MiB"},
		{packer.EncodeAll(bytes.Replace(unpacked(good), []byte("xxxxx"), []byte("xxyxx"), 1), nil), `"a" does not match its checksum`},
		{append(bytes.Clone(good), good...), "data follows its end"},
		{append(bytes.Clone(good), "trailing"...), "damaged"},
	} {
		if err := read(tt.file, ignore); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %q", err, tt.want)
		}
	}
	for size := range good {
		if read(good[:size], ignore) == nil {
			t.Errorf("it took the first %d bytes for all %d", size, len(good))
		}
	}
}

func TestOnlyATrustedSignatureOfTheSameBytesVerifies(t *testing.T) {
	public, private, err := minisign.GenerateKey(nil)
	stranger, _, strangerErr := minisign.GenerateKey(nil)
	check(errors.Join(err, strangerErr))
	plain, trusted := holding(file("a", 5)), []minisign.PublicKey{public}
	signed := Sign(plain, private)
	if got, signer, err := Verify(signed, trusted); err != nil || signer == "" || !bytes.Equal(got, plain) || !bytes.Equal(unpacked(signed), unpacked(plain)) {
		t.Errorf("got %q, %v", signer, err)
	}
	for want, tt := range map[string]struct {
		file    []byte
		trusted []minisign.PublicKey
	}{
		"not signed":    {plain, trusted},
		"trusts no key": {signed, nil},
		"has only":      {signed, []minisign.PublicKey{stranger}},
		"altered":       {append(bytes.Clone(signed), 0), trusted},
		"truncated":     {signed[:20], trusted},
	} {
		if _, _, err := Verify(tt.file, tt.trusted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzReader changes the tar archive, since a change to its compressed form only fails zstd's checksum.
func FuzzReader(f *testing.F) {
	f.Add(unpacked(holding(tar.Header{Typeflag: tar.TypeDir, Name: "d"}, file("d/a", 5), tar.Header{Typeflag: tar.TypeSymlink, Name: "d/l", Linkname: ".."})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := Verify(data, []minisign.PublicKey{{}}); err == nil {
			t.Error("it verifies")
		}
		var size int64
		_ = read(packer.EncodeAll(data, nil), func(e Entry) error {
			n, err := io.Copy(io.Discard, e)
			if size += n; size > limit || !filepath.IsLocal(e.Name) {
				t.Errorf("it gave %q, and %d bytes", e.Name, size)
			}
			return err
		})
	})
}
