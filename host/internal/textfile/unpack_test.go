package textfile

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func TestUnpack(t *testing.T) {
	mebibyte := bytes.Repeat([]byte("1234567\n"), 1<<17)
	var gz bytes.Buffer
	w := gzip.NewWriter(&gz)
	if _, err := w.Write(mebibyte); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	zst := string(zstd.EncodeTo(nil, mebibyte))
	const skippable, hugeWindow = "\x50\x2a\x4d\x18\x00\x00\x00\x00", "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"
	for i, tt := range [][2]string{
		{string(mebibyte), ""}, {gz.String(), ""}, {zst, ""}, {skippable + zst, ""},
		{gz.String() + gz.String(), "the file unpacks to over the limit of 1 MiB"},
		{strings.Repeat(zst, 1000), "the file unpacks to over the limit of 1 MiB"},
		{gz.String()[:gz.Len()-3], "the compressed data is damaged or cut short"},
		{zst[:len(zst)-3], "the compressed data is damaged or cut short"},
		{hugeWindow, "the zstd window is over the limit of 128 MiB"},
	} {
		r, packed, err := Unpack(strings.NewReader(tt[0]), 1)
		if err != nil || packed != (i > 0) {
			t.Fatalf("%d: got %v, %v", i, packed, err)
		}
		got, err := io.ReadAll(r)
		if tt[1] == "" && (err != nil || !bytes.Equal(got, mebibyte)) || !strings.HasPrefix(fmt.Sprint(err), tt[1]) || len(got) > 2<<20 {
			t.Errorf("%d: got %d bytes, %v; want %q", i, len(got), err, tt[1])
		}
	}
}
