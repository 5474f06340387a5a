//go:build !windows

package term

import "os"

func enableColor(*os.File) bool { return true }
