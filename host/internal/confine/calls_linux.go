//go:build amd64 || arm64

package confine

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// whileRunning allows what the runtimes of Go, C and Rust need to manage memory
// and threads, and to use the descriptors that are already open.
func whileRunning() []rule {
	const namespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
		unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET
	self := uint32(os.Getpid())
	return append(allow(
		unix.SYS_FUTEX, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64,
		unix.SYS_LSEEK, unix.SYS_FSTAT, unix.SYS_CLOSE, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_CTL,

		unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_BRK,
		unix.SYS_MEMFD_CREATE, unix.SYS_FTRUNCATE, unix.SYS_MEMBARRIER,

		unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY,
		unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,

		unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,

		unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_CLOCK_GETTIME, unix.SYS_GETTIMEOFDAY, unix.SYS_GETRANDOM,
	),
		rule{call: unix.SYS_CLONE, mask: unix.CLONE_THREAD | namespaces, values: []uint32{unix.CLONE_THREAD}},
		// A filter cannot see the flags of clone3. On ENOSYS, glibc uses clone.
		rule{call: unix.SYS_CLONE3, errno: unix.ENOSYS},
		allowIf(unix.SYS_TGKILL, 0, self),
		allowIf(unix.SYS_KILL, 0, self),
		// Not F_SETOWN, by which a descriptor signals another process.
		allowIf(unix.SYS_FCNTL, 1, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_GET_SEALS, unix.F_ADD_SEALS),
		// Not PR_SET_PDEATHSIG or PR_SET_DUMPABLE.
		allowIf(unix.SYS_PRCTL, 0, unix.PR_SET_NAME, unix.PR_SET_VMA, unix.PR_SET_NO_NEW_PRIVS),
	)
}

// whileCompiling adds what it takes to keep a cache, and to seal the walls.
func whileCompiling(landlockVersion int) []rule {
	rules := slices.Concat(whileRunning(), allow(
		unix.SYS_OPENAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_GETDENTS64, unix.SYS_FSYNC,
		unix.SYS_MKDIRAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT,
		unix.SYS_LANDLOCK_CREATE_RULESET, unix.SYS_LANDLOCK_ADD_RULE, unix.SYS_LANDLOCK_RESTRICT_SELF, unix.SYS_SECCOMP,
	))
	// Before ABI 8 Landlock binds one thread at a time, and in a program with cgo
	// libpsx reaches them by this signal, which it may then send to any process.
	const psxSignal = 33
	if landlockVersion > 0 && landlockVersion < 8 {
		rules = append(rules, allowIf(unix.SYS_TKILL, 1, psxSignal))
	}
	return rules
}
