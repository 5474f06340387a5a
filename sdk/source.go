//go:build !wasip1

package sdk

import "embed"

// Source holds this package's files, those of package sdktest, and the
// TypeScript types, so that plugins can be built and tested offline. It does
// not exist inside a plugin.
//
//go:embed *.go airlock.d.ts internal/native/native.go sdktest/sdktest.go sdktest/serve.go
var Source embed.FS
