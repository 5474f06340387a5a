package memory

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

const wasmPage = 64 << 10

// Whatever a call writes, and however it grows, the next sees only the image.
func TestRestore(t *testing.T) {
	const limit = 1024 * wasmPage
	content := make([]byte, 8*wasmPage)
	copy(content[wasmPage:], bytes.Repeat([]byte("snapshot"), wasmPage/2))
	for name, c := range map[string]struct {
		memory Memory
		image  *Image
	}{
		"default":       {New(limit), NewImage(content)},
		"copied":        {&copied{limit: limit}, NewImage(content)},
		"image on heap": {New(limit), &Image{data: content}},
	} {
		t.Run(name, func(t *testing.T) {
			m, random := c.memory, rand.New(rand.NewPCG(1, 2))
			defer c.image.Free()
			defer m.Free()
			for round := range 100 {
				if err := m.Restore(c.image); err != nil || !bytes.Equal(m.Bytes(), content) {
					t.Fatalf("round %d: not restored: %v", round, err)
				}
				size := []int{8, 8, 8, 9, 9, 20, 200, 1024}[random.IntN(8)] * wasmPage
				if !m.Grow(size) || bytes.Count(m.Bytes()[len(content):], []byte{0}) != size-len(content) {
					t.Fatalf("round %d: growing to %d gave no zeros", round, size)
				}
				for range []int{0, 1, 10, 100, 3000}[random.IntN(5)] {
					m.Bytes()[random.IntN(size)] = byte(round + 1)
				}
			}
			if m.Grow(limit + wasmPage) {
				t.Error("it grew past its limit")
			}
		})
	}
}

func TestMemoriesDoNotShareWrites(t *testing.T) {
	image := NewImage(make([]byte, wasmPage))
	defer image.Free()
	a, b := New(wasmPage), New(wasmPage)
	for _, m := range []Memory{a, b} {
		defer m.Free()
		if err := m.Restore(image); err != nil {
			t.Fatal(err)
		}
	}
	if a.Bytes()[0] = 1; b.Bytes()[0] != 0 || image.Bytes()[0] != 0 {
		t.Error("a write showed through")
	}
}
