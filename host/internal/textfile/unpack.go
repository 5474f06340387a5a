package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxWindow is the most that the zstd command itself accepts unless told otherwise.
const maxWindow = 128 << 20

// zstdStart matches a frame, or the skippable one that pzstd begins with.
var zstdStart = regexp.MustCompile(`^(28b52ffd|5.2a4d18)`)

// Unpack returns the content of r, and whether it was compressed with gzip or
// zstd. It goes by the first bytes, since a name may be wrong. Reading fails
// once compressed data has given more than limitMiB.
func Unpack(r io.Reader, limitMiB int) (content io.Reader, packed bool, err error) {
	raw := bufio.NewReaderSize(r, 32<<10)
	head, err := raw.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	u := &unpacked{limitMiB: limitMiB}
	switch magic := fmt.Sprintf("%x", head); {
	case len(magic) >= 4 && magic[:4] == "1f8b":
		u.r, err = gzip.NewReader(raw)
	case zstdStart.MatchString(magic):
		// With no goroutines, the decoder needs no closing.
		u.r, err = zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	default:
		return raw, false, nil
	}
	if err != nil {
		return nil, true, damaged(err)
	}
	return u, true, nil
}

// unpacked reads from a decompressor. Its first error is also all its later ones.
type unpacked struct {
	r        io.Reader
	limitMiB int
	size     int64
	err      error
}

func (u *unpacked) Read(p []byte) (int, error) {
	if u.err != nil {
		return 0, u.err
	}
	n, err := u.r.Read(p)
	switch u.size += int64(n); {
	case u.size > int64(u.limitMiB)<<20:
		u.err = fmt.Errorf("the file unpacks to over the limit of %d MiB", u.limitMiB)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		u.err = fmt.Errorf("the zstd window is over the limit of %d MiB: compress the file without --long", maxWindow>>20)
	case errors.Is(err, io.EOF):
		u.err = io.EOF
	case err != nil:
		u.err = damaged(err)
	}
	return n, u.err
}

func damaged(cause error) error {
	return fmt.Errorf("the compressed data is damaged or cut short (%w): copy or compress the file again", cause)
}
