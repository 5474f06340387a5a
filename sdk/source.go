//go:build !wasip1

package sdk

import "embed"

// Source holds this package's files, so that Airlock can build plugins
// offline. It does not exist inside a plugin.
//
//go:embed *.go
var Source embed.FS
