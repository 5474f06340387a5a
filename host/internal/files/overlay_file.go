package files

import (
	"context"
	"errors"
	"io"
	"maps"
)

const (
	pageSize = 4 << 10
	// sparePages is the room beyond the quota for the unchanged parts of pages.
	// Only small writes strewn over more than this much of the disk can fill it.
	sparePages = 64 << 20 / pageSize
)

// edits are the changes to one file. A byte is in its page if there is one, else
// on the disk if it is among those kept, else zero.
type edits struct {
	pages map[int64]*[pageSize]byte
	kept  int64 // leading bytes of the disk's file that no truncate has cut off
}

func newEdits(kept int64) *edits { return &edits{pages: map[int64]*[pageSize]byte{}, kept: kept} }

// overlayFile is an open file of a dry run. Its handles share the node.
type overlayFile struct {
	overlay *overlay
	*node
	base content // the source's file; nil if there is none
}

func (f *overlayFile) stat() (entry, error) {
	if f.edits == nil {
		return f.base.stat()
	}
	return f.entry, nil
}

// edit readies the file for a change. Nothing is copied yet.
func (f *overlayFile) edit() error {
	if f.edits == nil {
		e, err := f.base.stat()
		if err != nil {
			return err
		}
		f.entry, f.edits = e, newEdits(e.size)
	}
	f.modTime = f.overlay.now()
	return nil
}

// readBase fills data with what lies under the pages.
func (f *overlayFile) readBase(data []byte, offset int64) error {
	clear(data)
	if offset >= f.edits.kept {
		return nil
	}
	_, err := f.base.ReadAt(data[:min(int64(len(data)), f.edits.kept-offset)], offset)
	if errors.Is(err, io.EOF) { // someone else has shortened it
		return nil
	}
	return err
}

func (f *overlayFile) ReadAt(data []byte, offset int64) (int, error) {
	if f.edits == nil {
		return f.base.ReadAt(data, offset)
	}
	n := int(min(int64(len(data)), max(f.size-offset, 0)))
	if err := f.readBase(data[:n], offset); err != nil {
		return 0, err
	}
	for done := 0; done < n; {
		at := offset + int64(done)
		if page := f.edits.pages[at/pageSize]; page != nil {
			copy(data[done:n], page[at%pageSize:])
		}
		done += int(pageSize - at%pageSize)
	}
	if n < len(data) {
		return n, io.EOF
	}
	return n, nil
}

func (f *overlayFile) WriteAt(data []byte, offset int64) (done int, err error) {
	if err := f.edit(); err != nil {
		return 0, err
	}
	for done < len(data) {
		at := offset + int64(done)
		page, err := f.page(at / pageSize)
		if err != nil {
			return done, err
		}
		done += copy(page[at%pageSize:], data[done:])
		f.size = max(f.size, offset+int64(done))
	}
	return done, nil
}

// page returns a page to write in, copying it from the disk the first time.
func (f *overlayFile) page(index int64) (*[pageSize]byte, error) {
	if page := f.edits.pages[index]; page != nil {
		return page, nil
	}
	// Each new file may leave a page nearly empty.
	if o := f.overlay; o.pages-sparePages-o.quota.Bytes/pageSize >= o.quota.Files {
		return nil, o.quota.overBytes()
	}
	page := new([pageSize]byte)
	if err := f.readBase(page[:], index*pageSize); err != nil {
		return nil, err
	}
	f.edits.pages[index] = page
	f.overlay.pages++
	return page, nil
}

func (f *overlayFile) append(data []byte) (int64, error) {
	if err := f.edit(); err != nil {
		return 0, err
	}
	_, err := f.WriteAt(data, f.size)
	return f.size, err
}

func (f *overlayFile) Truncate(size int64) error {
	if err := f.edit(); err != nil {
		return err
	}
	if pages := f.edits.pages; size < f.size {
		held := len(pages)
		maps.DeleteFunc(pages, func(index int64, _ *[pageSize]byte) bool { return index*pageSize >= size })
		f.overlay.pages -= int64(held - len(pages))
		if last := pages[size/pageSize]; last != nil {
			clear(last[size%pageSize:])
		}
	}
	f.size, f.edits.kept = size, min(f.edits.kept, size)
	return nil
}

func (f *overlayFile) sync(context.Context) error { return nil }

func (f *overlayFile) Close() error {
	if f.base == nil {
		return nil
	}
	return f.base.Close()
}
