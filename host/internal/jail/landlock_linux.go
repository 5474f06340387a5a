package jail

import (
	"errors"
	"fmt"
	"os"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	// fileAccess is all that a rule may say of what is not a folder.
	fileAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile |
		ll.AccessFSTruncate | ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
)

// handled is what a version of Landlock can refuse, the network aside. Its scopes and
// its check of named sockets keep a command from asking a local service to read for it.
func handled(version int) ll.RulesetAttr {
	attr := ll.RulesetAttr{HandledAccessFS: ll.AccessFSRefer - 1}
	for since, access := range map[int]uint64{2: ll.AccessFSRefer, 3: ll.AccessFSTruncate, 5: ll.AccessFSIoctlDev, 9: ll.AccessFSResolveUnix} {
		if version >= since {
			attr.HandledAccessFS |= access
		}
	}
	if version >= 6 {
		attr.Scoped = ll.ScopeAbstractUnixSocket | ll.ScopeSignal
	}
	return attr
}

// raise binds this thread, and what it execs, to the rules. The library's own rules
// would fail as a whole over one entry of a folder that cannot be opened.
func raise(rules []rule) error {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return fmt.Errorf("the kernel does not offer Landlock (%w)", err)
	}
	attr := handled(version)
	set, err := ll.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return fmt.Errorf("set up Landlock: %w", err)
	}
	defer unix.Close(set)
	for _, r := range rules {
		r.addTo(set, attr.HandledAccessFS)
	}
	// Root's capabilities reach past Landlock, as far as the kernel's memory. Without
	// new privileges, exec does not bring them back.
	var none [2]unix.CapUserData
	err = errors.Join(
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
		ll.LandlockRestrictSelf(set, 0),
	)
	if err != nil {
		return fmt.Errorf("raise Landlock: %w", err)
	}
	return nil
}

// addTo leaves the path closed if anything fails.
func (r rule) addTo(set int, access uint64) {
	fd, err := unix.Open(r.path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if !r.write {
		access &= readAccess
	}
	if stat := new(unix.Stat_t); unix.Fstat(fd, stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileAccess
	}
	_ = ll.LandlockAddPathBeneathRule(set, &ll.PathBeneathAttr{ParentFd: fd, AllowedAccess: access}, 0)
}

// try fails if a closed path can be read from here, or the parent can be seen into.
func try(closed []string) error {
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	for _, path := range append([]string{parent + "environ", parent + "mem"}, closed...) {
		if fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
			_ = unix.Close(fd)
			return fmt.Errorf("%s can be read from inside the wall", path)
		}
	}
	return nil
}
