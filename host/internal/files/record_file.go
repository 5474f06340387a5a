package files

import (
	"github.com/airlock/airlock/host/internal/tape"
)

// maxWhole is the size up to which a file is recorded whole, however little of
// it the call reads, until the tape is half full.
const maxWhole = 1 << 20

// recordedFile is an open file of a recorder. It records each block before the
// call reads or changes it.
type recordedFile struct {
	file
	recorder *recorder
	found    *tape.File // nil if the call made the file
	model    *overlayFile
}

// keep records what the file first had in a range, or all of it if it is small.
func (f *recordedFile) keep(offset, length int64) {
	t := f.recorder.tape
	if f.found == nil || !t.Running() {
		return
	}
	if f.found.Blocks == nil && f.model.edits == nil {
		if e, err := f.stat(); err == nil { // it may have grown since it was looked at
			f.found.Size = e.size
		}
		if f.found.Size <= maxWhole && t.Size() < tape.MaxSize/2 {
			f.keepRange(0, f.found.Size)
		}
	}
	end := f.found.Size
	if f.model.edits != nil {
		end = f.model.edits.kept
	}
	if offset < end && length > 0 {
		f.keepRange(offset, offset+min(length, end-offset))
	}
}

func (f *recordedFile) keepRange(from, to int64) {
	const size = tape.BlockSize
	first, last := from/size, (to+size-1)/size
	for first < last && f.found.Blocks[first] != nil {
		first++
	}
	for first < last && f.found.Blocks[last-1] != nil {
		last--
	}
	if first == last {
		return
	}
	data := make([]byte, min(last*size, f.found.Size)-first*size)
	// If this fails, so will the call's own read. A follower then misses the blocks.
	if n, _ := f.file.ReadAt(data, first*size); n == len(data) {
		f.recorder.tape.Spend(f.found.Put(first, data))
	}
}

func (f *recordedFile) ReadAt(data []byte, offset int64) (int, error) {
	f.keep(offset, int64(len(data)))
	return f.file.ReadAt(data, offset)
}

// mirror repeats in the model a change that ended with err, and that takes up
// to size bytes there.
func (f *recordedFile) mirror(err error, size int, change func() error) {
	r := f.recorder
	if !r.tape.Running() {
		return
	}
	if err != nil || r.model.pages*pageSize+int64(size) > tape.MaxSize || change() != nil {
		r.tape.Abandon()
	}
}

func (f *recordedFile) WriteAt(data []byte, offset int64) (int, error) {
	f.keep(offset, int64(len(data)))
	f.keep(offset-offset%pageSize, 1) // a write past the end may share a page with it
	n, err := f.file.WriteAt(data, offset)
	f.mirror(err, len(data), func() error {
		_, err := f.model.WriteAt(data, offset)
		return err
	})
	return n, err
}

func (f *recordedFile) append(data []byte) (int64, error) {
	if f.keep(0, 0); f.found != nil {
		f.keep(max(f.found.Size-1, 0), 1)
	}
	end, err := f.file.append(data)
	f.mirror(err, len(data), func() error {
		_, err := f.model.append(data)
		return err
	})
	return end, err
}

func (f *recordedFile) Truncate(size int64) error {
	f.keep(size-size%tape.BlockSize, size%tape.BlockSize) // the block that it cuts in two
	err := f.file.Truncate(size)
	f.mirror(err, 0, func() error { return f.model.Truncate(size) })
	return err
}

func (f *recordedFile) Close() error {
	f.keep(0, 0)
	return f.file.Close()
}
