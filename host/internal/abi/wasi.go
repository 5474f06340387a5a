package abi

import (
	"math"
	"time"
)

// wasi defines a function that returns an error number.
func wasi(params string, f func(e *Env, a []uint64) Errno) def {
	return def{params + ":i", func(e *Env, a []uint64) uint64 { return uint64(f(e, a)) }}
}

func always(params string, errno Errno) def {
	return wasi(params, func(*Env, []uint64) Errno { return errno })
}

// onClock defines a function whose first argument is the id of a clock.
func onClock(params string, f func(e *Env, a []uint64) Errno) def {
	const clocks = 4
	return wasi(params, func(e *Env, a []uint64) Errno {
		if a[0] >= clocks {
			return EINVAL
		}
		return f(e, a)
	})
}

var wasiFuncs = map[string]def{
	"args_sizes_get":    wasi("ii", func(e *Env, a []uint64) Errno { return e.putSizes(a, e.args()) }),
	"args_get":          wasi("ii", argsGet),
	"environ_sizes_get": wasi("ii", func(e *Env, a []uint64) Errno { return e.putSizes(a, nil) }),
	"environ_get":       always("ii", 0),

	"clock_res_get":  onClock("ii", func(e *Env, a []uint64) Errno { return e.put64(a[1], uint64(tick)) }),
	"clock_time_get": onClock("iIi", func(e *Env, a []uint64) Errno { return e.put64(a[2], e.now(a[0])) }),
	"random_get":     wasi("ii", func(e *Env, a []uint64) Errno { e.random(e.memory(a[0], a[1])); return 0 }),
	"poll_oneoff":    wasi("iiii", poll),
	"sched_yield":    always("", 0),
	"proc_exit":      {"i", func(e *Env, a []uint64) uint64 { e.stop(exitStatus(a[0])); return 0 }},
	"proc_raise":     always("i", ENOTSUP),

	"fd_close":              onFD("i", fdClose),
	"fd_renumber":           onFD("ii", fdRenumber),
	"fd_read":               onFD("iiii", fdRead),
	"fd_pread":              onFile("iiiIi", fdPread),
	"fd_write":              onFD("iiii", fdWrite),
	"fd_pwrite":             onFile("iiiIi", fdPwrite),
	"fd_seek":               onFile("iIii", fdSeek),
	"fd_tell":               onFile("ii", fdTell),
	"fd_sync":               onFD("i", fdSync),
	"fd_datasync":           onFD("i", fdSync),
	"fd_fdstat_get":         onFD("ii", fdStatus),
	"fd_fdstat_set_flags":   onFD("ii", fdSetFlags),
	"fd_filestat_get":       onFD("ii", fdStat),
	"fd_filestat_set_size":  onFile("iI", fdTruncate),
	"fd_prestat_get":        onFD("ii", fdPrestat),
	"fd_prestat_dir_name":   onFD("iii", fdPrestatName),
	"fd_readdir":            onFD("iiiIi", fdReaddir),
	"fd_advise":             onFD("iIIi", func(*Env, *descriptor, []uint64) Errno { return 0 }),
	"fd_allocate":           always("iII", ENOTSUP),
	"fd_fdstat_set_rights":  always("iII", ENOTSUP),
	"fd_filestat_set_times": always("iIIi", ENOTSUP),

	"path_open":               wasi("iiiiiIIii", pathOpen),
	"path_filestat_get":       wasi("iiiii", pathStat),
	"path_readlink":           wasi("iiiiii", pathReadlink),
	"path_create_directory":   wasi("iii", onPath(FileMkdir)),
	"path_remove_directory":   wasi("iii", onPath(FileRemoveDir)),
	"path_unlink_file":        wasi("iii", onPath(FileRemove)),
	"path_rename":             wasi("iiiiii", pathRename),
	"path_link":               wasi("iiiiiii", pathLink),
	"path_symlink":            wasi("iiiii", pathSymlink),
	"path_filestat_set_times": always("iiiiIIi", ENOTSUP),

	"sock_accept":   always("iii", ENOTSOCK),
	"sock_recv":     always("iiiiii", ENOTSOCK),
	"sock_send":     always("iiiii", ENOTSOCK),
	"sock_shutdown": always("ii", ENOTSOCK),
}

func (e *Env) put32(address, v uint64) Errno {
	le.PutUint32(e.memory(address, 4), uint32(v))
	return 0
}

func (e *Env) put64(address, v uint64) Errno {
	le.PutUint64(e.memory(address, 8), v)
	return 0
}

// args is the command line. There are no environment variables.
func (e *Env) args() []string { return append([]string{"plugin"}, e.setup.Args...) }

// putSizes tells how many C strings a list has, and the room that they take.
func (e *Env) putSizes(a []uint64, list []string) Errno {
	size := len(list)
	for _, text := range list {
		size += len(text)
	}
	e.chargeBytes(size)
	e.put32(a[0], uint64(len(list)))
	return e.put32(a[1], uint64(size))
}

func argsGet(e *Env, a []uint64) Errno {
	at := a[1]
	for i, arg := range e.args() {
		e.put32(a[0]+4*uint64(i), at)
		at += uint64(copy(e.memory(at, uint64(len(arg)+1)), arg+"\x00"))
	}
	e.chargeBytes(int(at - a[1]))
	return 0
}

// The types of a subscription.
const clockEvent, readEvent, writeEvent = 0, 1, 2

// poll waits for the first of some clocks. Descriptors are always ready, so
// with one among the subscriptions it does not wait.
func poll(e *Env, a []uint64) Errno {
	const subscriptionSize, eventSize, maxSubscriptions = 48, 32, 1024
	count := a[2]
	if count == 0 || count > maxSubscriptions {
		return EINVAL
	}
	in, out := e.memory(a[0], count*subscriptionSize), e.memory(a[1], count*eventSize)
	e.chargeBytes(len(in))
	waits := make([]time.Duration, count)
	shortest := time.Duration(math.MaxInt64)
	for i := range waits {
		if in[i*subscriptionSize+8] > writeEvent {
			return EINVAL
		}
		waits[i] = e.wait(in[i*subscriptionSize:])
		shortest = min(shortest, waits[i])
	}
	if shortest > 0 {
		e.sleep(shortest)
	}
	var events []byte
	for i, wait := range waits {
		if subscription := in[i*subscriptionSize:]; wait == shortest {
			var event [eventSize]byte
			copy(event[:8], subscription) // its user data
			event[10] = subscription[8]   // its type
			if subscription[8] != clockEvent && e.descriptor(uint64(le.Uint32(subscription[16:]))) == nil {
				le.PutUint16(event[8:], uint16(EBADF))
			}
			events = append(events, event[:]...)
		}
	}
	copy(out, events)
	return e.put32(a[3], uint64(len(events)/eventSize))
}

// wait is how long until a subscription is due.
func (e *Env) wait(subscription []byte) time.Duration {
	const absolute = 1
	if subscription[8] != clockEvent {
		return 0
	}
	timeout := le.Uint64(subscription[24:])
	if subscription[40]&absolute != 0 {
		timeout -= min(timeout, e.now(uint64(le.Uint32(subscription[16:]))))
	}
	return time.Duration(min(timeout, math.MaxInt64))
}
