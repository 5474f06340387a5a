package confine

import (
	"errors"
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Walls are the walls that this process has raised.
type Walls struct{ landlock, seccomp Wall }

// Raise gives up new privileges, sockets, other processes, and all files but
// those in dir, which may be empty. A wall that cannot be raised is left out:
// see List.
func Raise(dir string) *Walls {
	// A core limit of zero does not stop a dump that is piped to a program.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // it fails only on a bad argument
	version, err := landlockVersion()
	if err == nil {
		err = restrictFiles(dir)
	}
	w := &Walls{landlock: Outcome(Landlock, fmt.Sprintf("no files (ABI %d)", version), err)}
	w.seccomp = Outcome(Seccomp, "no files, sockets, programs or other processes", install(whileCompiling(version)))
	return w
}

// List says which walls are up.
func (w *Walls) List() []Wall { return []Wall{w.landlock, w.seccomp} }

// Seal gives up files altogether, by each wall that is up.
func (w *Walls) Seal() error {
	if w.landlock.Up {
		if err := restrictFiles(""); err != nil {
			return fmt.Errorf("seal Landlock: %w", err)
		}
	}
	if w.seccomp.Up {
		if err := install(whileRunning()); err != nil {
			return fmt.Errorf("seal seccomp: %w", err)
		}
	}
	return nil
}

func landlockVersion() (int, error) {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0, fmt.Errorf("the kernel does not offer it (%w): it needs Linux 5.13, landlock in the lsm= boot option, and a container that allows it", err)
	}
	return version, nil
}

// cacheAccess leaves out links, devices, sockets and running programs.
const cacheAccess = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSReadDir |
	ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir

// restrictFiles also shuts out the network and signals, as far as the kernel's
// Landlock can.
func restrictFiles(dir string) error {
	var rules []landlock.Rule
	if dir != "" {
		rules = append(rules, landlock.PathAccess(cacheAccess, dir).IgnoreIfMissing())
	}
	return landlock.V11.BestEffort().Restrict(rules...)
}

// Probe raises and seals the walls, and reports as up only those that then stop
// this process. The file must be readable, and no program.
func Probe(file string) ([]Wall, error) {
	open := func() error {
		f, err := os.Open(file)
		if err == nil {
			_ = f.Close()
		}
		return err
	}
	if err := open(); err != nil {
		return nil, err
	}
	w := Raise("")
	// Until the seal seccomp lets files through, so this is Landlock's doing.
	landlock := tried(w.landlock, "open a file", open(), unix.EACCES)
	if err := w.Seal(); err != nil {
		return nil, err
	}
	seccomp := tried(w.seccomp, "open a file", open(), unix.EPERM)
	_, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	seccomp = tried(seccomp, "create a socket", err, unix.EPERM)
	seccomp = tried(seccomp, "run a program", unix.Exec(file, []string{file}, nil), unix.EPERM)
	return []Wall{landlock, seccomp}, nil
}

// tried takes a wall down unless an attempt ended with the wall's own error.
func tried(w Wall, attempt string, got error, want unix.Errno) Wall {
	if w.Up && !errors.Is(got, want) {
		return Wall{Name: w.Name, Detail: "it was raised, but did not stop an attempt to " + attempt}
	}
	return w
}
