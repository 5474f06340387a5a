// Command gen builds the module that package builtin embeds. It runs in that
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
	module, err := build.Builder{}.Module(context.Background(), files, deps)
	if err != nil {
		return err
	}
	enc, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	packed := enc.EncodeAll(module, stamp(hash))
	fmt.Printf("%s: %d bytes, from a module of %d\n", bundleFile, len(packed), len(module))
	return os.WriteFile(bundleFile, packed, 0o666)
}

// stamp is the start of the bundle: the hash of its source, in a frame that
// zstd decoders skip. Kept in the same file, the two cannot drift apart.
func stamp(hash string) []byte {
	const skippableFrame = 0x184D2A50
	b := binary.LittleEndian.AppendUint32(nil, skippableFrame)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(hash)))
	return append(b, hash...)
}
