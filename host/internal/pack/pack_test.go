package pack

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/source"
)

var (
	module   = []byte("\x00asm\x01\x00\x00\x00")
	files    = source.Files{"main.ts": []byte("export default () => 1;\n"), "données/" + strings.Repeat("long", 40) + ".txt": {}}
	manifest = Manifest{
		Name: "near", Version: "1.2.0+b", Kind: "scorer", Export: "score", Request: json.RawMessage(`{"state":true}`),
		Contract: contract.Contract{Description: "<close>", InputSchema: json.RawMessage(`{"type":"object"}`)},
	}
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

func TestRoundTrip(t *testing.T) {
	for _, files := range []source.Files{nil, files} {
		data := must(Write(manifest, module, files))
		p := must(Read(data))
		if got, want := must(json.Marshal(p.Manifest)), must(json.Marshal(manifest)); !bytes.Equal(got, want) {
			t.Errorf("the manifest is %s, want %s", got, want)
		}
		if !bytes.Equal(p.Module, module) || !reflect.DeepEqual(p.Source, files) || p.Digest != Digest(data) {
			t.Errorf("got %+v", p)
		}
	}
}

// If this fails, packages that exist can no longer be made again byte for byte.
func TestBytesAreFixed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	large := slices.Clone(module)
	for len(large) < 1<<20 {
		large = fmt.Append(large, random.IntN(5000), " ")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 8} {
		runtime.GOMAXPROCS(cores)
		const want = "sha256:bc676fb6afdf45e9191c743bde3e74dd5cd3ed3eb766490bd4986e22897a1fa4"
		if got := Digest(must(Write(manifest, large, files))); got != want {
			t.Errorf("on %d cores the digest is %s, want %s", cores, got, want)
		}
	}
}

// item is a tar entry. With a size, it claims that and ends the archive.
type item struct {
	name, text string
	kind       byte
	size       int64
}

func archiveOf(items ...item) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, i := range items {
		must(0, w.WriteHeader(&tar.Header{Name: i.name, Typeflag: i.kind, Size: max(i.size, int64(len(i.text))), Linkname: "elsewhere"}))
		if i.size > 0 {
			return archive.Bytes()
		}
		must(w.Write([]byte(i.text)))
	}
	must(0, w.Close())
	return archive.Bytes()
}

func manifestWith(members string) item {
	return item{name: manifestEntry, text: fmt.Sprintf(`{"format": 1, "module": %q, %s}`, Digest(module), members)}
}

var (
	plainManifest = manifestWith(`"name": "a"`)
	plainModule   = item{name: moduleEntry, text: string(module)}
)

func plainWith(more ...item) []byte {
	return archiveOf(append([]item{plainManifest, plainModule}, more...)...)
}

func refusedArchives() map[string][][]byte {
	many := make([]item, source.MaxFiles+1)
	for i := range many {
		many[i].name = fmt.Sprintf("source/%d.js", i)
	}
	return map[string][][]byte{
		"could lead out": {
			plainWith(item{name: "../a.js"}), plainWith(item{name: "source/../../a.js"}), plainWith(item{name: "/tmp/a.js"}),
			plainWith(item{name: `source/..\a.js`}), plainWith(item{name: "source/C:a.js"}), plainWith(item{name: "source//a.js"}),
		},
		"only regular files": {
			plainWith(item{name: "source/a.js", kind: tar.TypeSymlink}), plainWith(item{name: "source/a.js", kind: tar.TypeLink}),
			plainWith(item{name: "source/a.js", kind: tar.TypeFifo}), plainWith(item{name: "source/", kind: tar.TypeDir}),
		},
		"twice":                     {plainWith(plainModule), plainWith(plainManifest), plainWith(item{name: "source/a.js"}, item{name: "source/a.js"})},
		"the same file on some":     {plainWith(item{name: "source/a.js"}, item{name: "source/A.js"}), plainWith(item{name: "source/a.js"}, item{name: "source/a.js/b.js"})},
		"not a portable file name":  {plainWith(item{name: "source/nul.js"})},
		"has no place":              {plainWith(item{name: "Module.wasm"}), plainWith(item{name: "README"})},
		"has no module.wasm":        {archiveOf(plainManifest)},
		"starts with manifest.json": {archiveOf(plainModule, plainManifest), archiveOf(), []byte("text")},
		"altered: module.wasm":      {archiveOf(plainManifest, item{name: moduleEntry, text: "other"})},
		"altered: its source":       {plainWith(item{name: "source/a.js"}), archiveOf(manifestWith(`"name": "a", "source": {"a.js": ""}`), plainModule)},
		"trailing data":             {append(plainWith(), 0, 1), append(plainWith(), plainWith()...)},
		"truncated in":              {archiveOf(plainManifest, item{name: moduleEntry, size: 100})},
		"64 MiB for a module":       {archiveOf(plainManifest, item{name: moduleEntry, size: host.MaxModule + 1})},
		"2 MiB for all source":      {plainWith(item{name: "source/a.js", text: "1"}, item{name: "source/b.js", size: source.MaxSize})},
		"1 MiB for a manifest":      {archiveOf(item{name: manifestEntry, size: 1 << 40})},
		"limit of 1000 files":       {plainWith(many...)},
		"has format 2, and this airlock reads up to format 1: upgrade": {
			archiveOf(item{name: manifestEntry, text: `{"format": 2, "name": {}}`}, item{name: "new"}),
		},
		"names no format":              {archiveOf(item{name: manifestEntry, text: `{}`}), archiveOf(item{name: manifestEntry, text: `[1]`})},
		`"name"`:                       {archiveOf(manifestWith(`"name": "a", "name": "b"`))},
		"name cannot be a JSON number": {archiveOf(manifestWith(`"name": 1`))},
		`the name "../a"`:              {archiveOf(manifestWith(`"name": "../a"`))},
		`the version "1\n"`:            {archiveOf(manifestWith(`"name": "a", "version": "1\n"`))},
		`the kind "guard"`:             {archiveOf(manifestWith(`"name": "a", "kind": "guard"`))},
		"request must be an object":    {archiveOf(manifestWith(`"name": "a", "request": []`))},
		"input_schema":                 {archiveOf(manifestWith(`"name": "a", "contract": {"input_schema": {"type": "array"}}`))},
		"output_schema":                {archiveOf(manifestWith(`"name": "a", "contract": {"output_schema": {"type": 1}}`))},
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	for cause, archives := range refusedArchives() {
		t.Run(cause, func(t *testing.T) {
			for _, archive := range archives {
				_, err := readArchive(archive)
				wantError(t, err, cause)
			}
		})
	}
}

// streamed compresses as a pipe does, without declaring the size.
func streamed(archive []byte, opts ...zstd.EOption) []byte {
	var data bytes.Buffer
	w := must(zstd.NewWriter(&data, append(opts, zstd.WithEncoderLevel(zstd.SpeedFastest))...))
	must(0, w.Flush())
	must(w.Write(archive[:1]))
	must(0, w.Flush())
	must(w.Write(archive[1:]))
	must(0, w.Close())
	return data.Bytes()
}

func TestOtherWritersAreRead(t *testing.T) {
	archive := archiveOf(manifestWith(`"name": "a", "licence": "a later key"`), plainModule)
	if p := must(Read(streamed(append(archive, make([]byte, 1<<18)...)))); !bytes.Equal(p.Module, module) {
		t.Errorf("got %+v", p)
	}
}

func TestFramesThatAreRefused(t *testing.T) {
	good := must(compress(plainWith()))
	skippable := []byte("\x50\x2a\x4d\x18\x02\x00\x00\x00hi")
	declared := must((&zstd.Header{HasFCS: true, FrameContentSize: 1 << 40, WindowSize: 1 << 20, HasCheckSum: true}).AppendTo(nil))
	zeros := make([]byte, MaxSize+1)
	for cause, all := range map[string][][]byte{
		"trailing data":                    {slices.Concat(good, []byte{0}), slices.Concat(good, good), slices.Concat(good, skippable)},
		"not an Airlock package":           {module, plainWith(), slices.Concat(skippable, good)},
		"no checksum":                      {streamed(plainWith(), zstd.WithEncoderCRC(false))},
		"unpacks past the limit of 72 MiB": {declared, streamed(zeros)},
		"is over the limit of 72 MiB":      {zeros},
	} {
		for _, data := range all {
			_, err := Read(data)
			wantError(t, err, cause)
		}
	}
}

func TestEveryTruncationIsNamed(t *testing.T) {
	data := must(Write(manifest, module, files))
	for n := range data {
		_, err := Read(data[:n])
		wantError(t, err, "truncated")
	}
}

func TestNoDamageGoesUnnoticed(t *testing.T) {
	data := must(Write(manifest, module, files))
	want := must(decompress(data))
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 1 << (i % 8)
		if got, err := decompress(damaged); err == nil && !bytes.Equal(got, want) {
			t.Errorf("a change to byte %d gave other content", i)
		}
	}
}

func TestWriteRefusesWhatReadWould(t *testing.T) {
	_, err := Write(Manifest{}, module, nil)
	wantError(t, err, "the name")
	_, err = Write(manifest, module, source.Files{"../a.js": nil})
	wantError(t, err, "could lead out")
}

func FuzzRead(f *testing.F) {
	f.Add(must(Write(manifest, module, files)))
	f.Add(streamed(plainWith()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Read(data); err == nil {
			_, err = Read(append(slices.Clip(data), 0))
			wantError(t, err, "trailing data")
		}
	})
}

// FuzzArchive starts behind the frame's checksum, which FuzzRead seldom gets past.
func FuzzArchive(f *testing.F) {
	f.Add(must(decompress(must(Write(manifest, module, files)))))
	f.Add(plainWith(item{name: "source/../a.js"}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		p, err := readArchive(archive)
		if err != nil {
			return
		}
		if _, err := Write(p.Manifest, p.Module, p.Source); err != nil {
			t.Errorf("what was read cannot be written: %v", err)
		}
	})
}
