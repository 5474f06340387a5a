package abi

import (
	"fmt"
	"strconv"
)

// Failure is why a plugin failed; see host.Error.
type Failure struct{ Code, Message string }

func (f *Failure) Error() string { return f.Message }

// The codes of a Failure.
const (
	CodeTimeout       = "timeout"
	CodeFuel          = "fuel"
	CodeMemory        = "memory"
	CodeOutput        = "output"
	CodeDenied        = "denied"
	CodeBudget        = "budget"
	CodeTrap          = "trap"
	CodeInvalidModule = "invalid_module"
	CodePluginError   = "plugin_error"
)

// Failf makes a Failure.
func Failf(code, format string, args ...any) *Failure {
	return &Failure{code, fmt.Sprintf(format, args...)}
}

// Size writes a number of bytes as a limit is written in the config.
func Size(n int64) string {
	unit := "B"
	for _, next := range []string{"KiB", "MiB", "GiB"} {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, next
	}
	return strconv.FormatInt(n, 10) + unit
}
