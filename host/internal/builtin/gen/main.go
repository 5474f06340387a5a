// Command gen builds the modules that package builtin embeds. It runs in that
// package's folder, by go generate.
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"os"

	"github.com/klauspost/compress/zstd"

	"github.com/airlock/airlock/host/internal/build"
)

const (
	repoRoot   = "../../.."
	bundleFile = "bundle.wasm.zst"
	fullOnly   = "full.go" // the file of plugins/bundle that the lean module lacks
)

func main() {
	log.SetFlags(0)
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	files, hash, err := bundleSource(repoRoot)
	if err != nil {
		return err
	}
	deps, err := build.ReadDeps(repoRoot)
	if err != nil {
		return err
	}
	full, err := build.Builder{}.Module(context.Background(), files, deps)
	if err != nil {
		return err
	}
	delete(files, fullOnly)
	lean, err := build.Builder{}.Module(context.Background(), files, deps)
	if err != nil {
		return err
	}
	packed, err := pack(stamp(hash), lean, full)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d bytes, from modules of %d and %d\n", bundleFile, len(packed), len(lean), len(full))
	return os.WriteFile(bundleFile, packed, 0o666)
}

// pack appends the modules, each after its length, as one zstd frame. Its window
// is wide enough for a module to be written in terms of the one before.
func pack(dst []byte, modules ...[]byte) ([]byte, error) {
	var all []byte
	for _, m := range modules {
		all = append(binary.LittleEndian.AppendUint32(all, uint32(len(m))), m...)
	}
	enc, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(8<<20), zstd.WithSingleSegment(false))
	if err != nil {
		return nil, err
	}
	return enc.EncodeAll(all, dst), nil
}

// stamp is the start of the bundle: the hash of its source, in a frame that
// zstd decoders skip. Kept in the same file, the two cannot drift apart.
func stamp(hash string) []byte {
	const skippableFrame = 0x184D2A50
	b := binary.LittleEndian.AppendUint32(nil, skippableFrame)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(hash)))
	return append(b, hash...)
}
