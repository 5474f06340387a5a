package build

import (
	"errors"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a command and its descendants: a job object.
type group struct{ job windows.Handle }

// startGroup adds the command to the job just after it starts, which is well
// before the go command has loaded enough to start a compiler.
func startGroup(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	g := group{job: job}
	if err := cmd.Start(); err != nil {
		g.close()
		return group{}, err
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err := errors.Join(err, assignErr); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		g.close()
		return group{}, err
	}
	return g, nil
}

// memory returns the most bytes that the job's processes have committed.
func (g group) memory() (int64, error) {
	info := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	var pin runtime.Pinner // the call takes its address as an integer
	pin.Pin(info)
	defer pin.Unpin()
	err := windows.QueryInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), nil)
	return int64(info.PeakJobMemoryUsed), err
}

func (g group) kill() { _ = windows.TerminateJobObject(g.job, 1) }

func (g group) close() { _ = windows.CloseHandle(g.job) }
