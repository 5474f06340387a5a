package abi

import "math"

// transfer moves bytes to or from the buffers that an iovec array lists, until
// one move is short, and stores the total at result.
func (e *Env) transfer(array, count, result uint64, move func([]byte) (int, Errno)) (errno Errno) {
	const iovecSize, maxIovecs = 8, 1024
	if count > maxIovecs {
		return EINVAL
	}
	total, whole := 0, true
	e.charge(int64(count))
	for iovecs := e.memory(array, count*iovecSize); whole && len(iovecs) > 0; iovecs = iovecs[iovecSize:] {
		buf := e.memory(uint64(le.Uint32(iovecs)), uint64(le.Uint32(iovecs[4:])))
		e.inChunks(buf, func(chunk []byte) bool {
			var n int
			n, errno = move(chunk)
			total, whole = total+n, n == len(chunk)
			return whole
		})
	}
	if errno != 0 && total == 0 {
		return errno
	}
	return e.put32(result, uint64(total))
}

func (e *Env) readAt(d *descriptor, offset *int64) func([]byte) (int, Errno) {
	return func(buf []byte) (int, Errno) {
		if d.writeOnly {
			return 0, EBADF
		}
		reply := e.file(FileRequest{Op: FileRead, Handle: d.handle, Offset: *offset, Size: int64(len(buf))})
		n := copy(buf, reply.Data)
		*offset += int64(n)
		return n, reply.Errno
	}
}

func (e *Env) writeAt(d *descriptor, offset *int64) func([]byte) (int, Errno) {
	return func(buf []byte) (int, Errno) {
		r := FileRequest{Op: FileWrite, Handle: d.handle, Offset: *offset, Data: buf}
		if d.appends {
			r.Offset = AtEnd
		}
		reply := e.file(r)
		if reply.Errno != 0 {
			return 0, reply.Errno
		}
		*offset = reply.Number
		return len(buf), 0
	}
}

// fdRead reads a file, or standard input, which holds the call's input.
func fdRead(e *Env, d *descriptor, a []uint64) Errno {
	switch {
	case d.kind == TypeDir:
		return EISDIR
	case d.kind != typeDevice:
		return e.transfer(a[1], a[2], a[3], e.readAt(d, &d.offset))
	case d.stream != 0:
		return EBADF
	}
	return e.transfer(a[1], a[2], a[3], func(buf []byte) (int, Errno) {
		n := copy(buf, e.Input[e.stdin:])
		e.stdin += uint64(n)
		return n, 0
	})
}

func fdWrite(e *Env, d *descriptor, a []uint64) Errno {
	stream := &e.stdout
	switch {
	case d.kind == TypeDir:
		return EISDIR
	case d.kind != typeDevice:
		return e.transfer(a[1], a[2], a[3], e.writeAt(d, &d.offset))
	case d.stream == 0:
		return EBADF
	case d.stream == 2:
		stream = &e.stderr
	}
	return e.transfer(a[1], a[2], a[3], func(buf []byte) (int, Errno) {
		e.writeStream(stream, buf)
		return len(buf), 0
	})
}

func fdPread(e *Env, d *descriptor, a []uint64) Errno {
	if a[3] > math.MaxInt64 {
		return EINVAL
	}
	return e.transfer(a[1], a[2], a[4], e.readAt(d, new(int64(a[3]))))
}

func fdPwrite(e *Env, d *descriptor, a []uint64) Errno {
	if a[3] > math.MaxInt64 {
		return EINVAL
	}
	return e.transfer(a[1], a[2], a[4], e.writeAt(d, new(int64(a[3]))))
}
