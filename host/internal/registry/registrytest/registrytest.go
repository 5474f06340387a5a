// Package registrytest is another name for conformance/registrytest.
package registrytest

import "github.com/airlock/airlock/conformance/registrytest"

// The functions of that package.
var (
	Program = registrytest.Program
	Start   = registrytest.Start
)
