package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

var (
	errNotPackage = errors.New("not an Airlock package")
	errTruncated  = errors.New("the package is truncated: get it again")
	errUnpacked   = fmt.Errorf("the package unpacks past the limit of %d MiB", MaxSize>>20)

	// ErrTooLarge is the refusal of a file of more than MaxSize bytes.
	ErrTooLarge = fmt.Errorf("the package is over the limit of %d MiB", MaxSize>>20)
)

// compress uses one core and fixed settings, so that its output depends on the archive alone.
func compress(archive []byte) ([]byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
		zstd.WithWindowSize(8<<20), zstd.WithEncoderCRC(true))
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	return encoder.EncodeAll(archive, nil), nil
}

func decompress(data []byte) ([]byte, error) {
	if err := checkFrame(data); err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxSize))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	archive, err := io.ReadAll(io.LimitReader(decoder, MaxSize+1))
	switch {
	case len(archive) > MaxSize:
		return nil, errUnpacked
	case err != nil:
		return nil, fmt.Errorf("the package is damaged or was altered (%w): get it again", err)
	}
	return archive, nil
}

// checkFrame requires exactly one zstd frame, with a checksum. The decoder would
// also take further frames, and pass over those that are marked as skippable.
func checkFrame(data []byte) error {
	var header zstd.Header
	blocks, err := header.DecodeAndStrip(data)
	switch {
	case len(data) > MaxSize:
		return ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case err != nil || header.Skippable:
		return fmt.Errorf("%w: it does not start with a zstd frame. airlock pack makes one", errNotPackage)
	case header.FrameContentSize > MaxSize || header.WindowSize > MaxSize:
		return errUnpacked
	case !header.HasCheckSum:
		return fmt.Errorf("%w: its zstd frame has no checksum", errNotPackage)
	}
	const checksum = 4
	switch extra := len(blocks) - blocksLength(blocks) - checksum; {
	case extra < 0:
		return errTruncated
	case extra > 0:
		return fmt.Errorf("the package has trailing data: %d bytes follow its end", extra)
	}
	return nil
}

// blocksLength returns where the last of a frame's blocks ends (RFC 8878, section
// 3.1.1.2). If they are cut short, that is at or past the end of blocks.
func blocksLength(blocks []byte) int {
	const headerSize, runLength = 3, 1
	for at := 0; at+headerSize <= len(blocks); {
		header := int(blocks[at]) | int(blocks[at+1])<<8 | int(blocks[at+2])<<16
		last, kind, size := header&1 == 1, header>>1&3, header>>3
		if kind == runLength {
			size = 1
		}
		if at += headerSize + size; last {
			return at
		}
	}
	return len(blocks)
}
