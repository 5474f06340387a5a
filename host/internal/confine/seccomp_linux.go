//go:build amd64 || arm64

package confine

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rule answers one system call.
type rule struct {
	call uint32
	// If values is set, the rule holds only when the argument at index arg,
	// under the mask, is one of them. Only its low 32 bits are seen.
	arg, mask uint32
	values    []uint32
	errno     unix.Errno // zero allows the call
}

func allow(calls ...uint32) (rules []rule) {
	for _, call := range calls {
		rules = append(rules, rule{call: call})
	}
	return rules
}

func allowIf(call, arg uint32, values ...uint32) rule {
	return rule{call: call, arg: arg, mask: ^uint32(0), values: values}
}

// Where struct seccomp_data keeps its fields, on a little-endian machine.
const (
	callOffset = 0
	archOffset = 4
	argsOffset = 16
)

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// skip passes over instructions, by whether the loaded word equals value.
func skip(value uint32, ifEqual, ifNot int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(ifEqual), Jf: uint8(ifNot)}
}

func answer(errno unix.Errno) unix.SockFilter {
	if errno == 0 {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	}
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// assemble makes a filter that fails with EPERM whatever no rule allows. That
// includes the calls of another architecture, and x32's, whose numbers differ.
func assemble(rules []rule) []unix.SockFilter {
	filter := []unix.SockFilter{load(archOffset), skip(auditArch, 1, 0), answer(unix.EPERM), load(callOffset)}
	for _, r := range rules {
		body := r.body()
		filter = append(append(filter, skip(r.call, 0, len(body))), body...)
	}
	return append(filter, answer(unix.EPERM))
}

func (r rule) body() []unix.SockFilter {
	if r.values == nil {
		return []unix.SockFilter{answer(r.errno)}
	}
	body := []unix.SockFilter{load(argsOffset + 8*r.arg), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: r.mask}}
	for i, value := range r.values {
		body = append(body, skip(value, len(r.values)-i, 0))
	}
	return append(body, answer(unix.EPERM), answer(r.errno))
}

// install puts the rules, and no_new_privs, on every thread.
func install(rules []rule) error {
	runtime.LockOSThread() // the others take no_new_privs from this one
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("the kernel refused no_new_privs: %w", err)
	}
	filter := assemble(rules)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("the kernel refused the filter: %w", errno)
	}
	if thread != 0 {
		return fmt.Errorf("thread %d has a filter of its own", thread)
	}
	return nil
}
