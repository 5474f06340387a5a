//go:build !amd64 && !arm64

package confine

import (
	"errors"
	"runtime"
)

type rule struct{}

func whileRunning() []rule { return nil }

func whileCompiling(int) []rule { return nil }

func install([]rule) error {
	return errors.New("there is a filter for amd64 and arm64, but not for " + runtime.GOARCH)
}
