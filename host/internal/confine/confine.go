// Package confine has the operating system's walls around a worker: what the
// worker gives up, and how its parent starts and watches it.
//
// A worker calls Shed when it starts, Raise before it parses a module, and Seal
// before it runs one. Each binds every thread of the process, for good. Only
// Linux has walls around files and system calls.
package confine

import "time"

// Wall says whether one protection is in force.
type Wall struct {
	Name string `json:"name"`
	Up   bool   `json:"up"`
	// Detail says what the wall does, or why it is missing.
	Detail string `json:"detail"`
}

// The names of the walls.
const (
	Landlock    = "landlock"
	Seccomp     = "seccomp"
	MemoryCap   = "memory cap"
	ParentDeath = "parent death"
)

// Outcome describes a wall that is up unless there is an error.
func Outcome(name, detail string, err error) Wall {
	if err != nil {
		return Wall{Name: name, Detail: err.Error()}
	}
	return Wall{Name: name, Up: true, Detail: detail}
}

// Usage is what a process has taken.
type Usage struct {
	Resident int64 // bytes, now
	CPU      time.Duration
}
