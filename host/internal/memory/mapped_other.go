//go:build !linux

package memory

// TracksWrites reports whether memories restore only the pages that were written.
func TracksWrites() bool { return false }

type imageFile struct{}

func newMapped(int) Memory { return nil }

func mappedOver([]byte) Restorer { return nil }

func newMappedImage([]byte) *Image { return nil }

func (*Image) free() {}
