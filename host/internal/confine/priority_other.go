//go:build !linux

package confine

import (
	"errors"
	"time"
)

// CanDemote says whether this system has Demote.
const CanDemote = false

// Demote is only for Linux.
func Demote(int) error { return errors.ErrUnsupported }

// OwnCPU is only for a process that was demoted.
func OwnCPU() time.Duration { return 0 }
