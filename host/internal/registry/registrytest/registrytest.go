// Package registrytest is another name for conformance/registrytest.
package registrytest

import "github.com/airlock/airlock/conformance/registrytest"

// Start runs a registry that is open to all, until the test ends.
var Start = registrytest.Start
