package memory

import (
	"bytes"
	"testing"
)

// After many calls that make no page fault, one writes a page that all had only read.
func TestANewPageIsNoticedAfterQuietCalls(t *testing.T) {
	content := bytes.Repeat([]byte{1}, 4*wasmPage)
	m, image := New(len(content)), NewImage(content)
	defer image.Free()
	defer m.Free()
	restore := func() {
		if err := m.Restore(image); err != nil || !bytes.Equal(m.Bytes(), content) {
			t.Fatalf("not restored: %v", err)
		}
	}
	restore()
	for at := pageSize; at < len(content); at += pageSize {
		for range 10 {
			m.Bytes()[0] = 2
			restore()
		}
		written := make(chan struct{})
		go func() { m.Bytes()[at] = 2; close(written) }() // on whichever thread
		<-written
		restore()
	}
}
