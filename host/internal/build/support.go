package build

import (
	"io/fs"
	"strings"
	"sync"

	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/sdk"
)

const (
	airlockModule = "github.com/airlock/airlock"
	sdkPackage    = airlockModule + "/sdk"
	minGo         = "1.26.0" // what the SDK and the overlay are written for
)

// flags are the build flags that do not depend on where the build happens.
var flags = []string{
	"-buildmode=c-shared",
	"-mod=readonly", // never look for a module that the operator did not declare
	"-modcacherw",
	"-trimpath",
	"-buildvcs=false",
	"-pgo=off",
	"-ldflags=-s -w -buildid=",
	"-p=4", // so that many cores do not add up to the memory cap
}

// support returns what Airlock lays beside the source of every build. The SDK
// is a module of its own there, and the module it really belongs to is empty,
// so that requiring that one brings in neither a second SDK nor the host.
var support = sync.OnceValue(func() source.Files {
	files := source.Files{
		"sdk/go.mod":     []byte("module " + sdkPackage + "\n\ngo " + minGo + "\n"),
		"airlock/go.mod": []byte("module " + airlockModule + "\n\ngo " + minGo + "\n"),
	}
	// Reading an embedded file that exists cannot fail.
	names, _ := fs.Glob(sdk.Source, "*.go")
	for _, name := range names {
		if !isTest(name) {
			files["sdk/"+name], _ = sdk.Source.ReadFile(name)
		}
	}
	for _, name := range overlays {
		files[name], _ = overlayFS.ReadFile(name)
	}
	return files
})

// Fingerprint identifies Airlock's own part in every module that it builds:
// the SDK, the overlay and the flags.
func Fingerprint() string {
	return source.Files{"support": support().Marshal(), "flags": []byte(strings.Join(flags, "\n"))}.Hash()
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }
