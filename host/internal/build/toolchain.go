package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A toolchain is the user's Go installation, as go env describes it.
type toolchain struct {
	Root       string `json:"GOROOT"`
	Version    string `json:"GOVERSION"`
	BuildCache string `json:"GOCACHE"`
	ModCache   string `json:"GOMODCACHE"`
}

const installGo = "install Go " + minGo + " or later from https://go.dev/dl, or use a prebuilt .wasm file"

// GoVersion names the toolchain that would build Go source, or says why there is none.
func GoVersion(ctx context.Context) (string, error) {
	tc, err := findToolchain(ctx)
	return tc.Version, err
}

// findToolchain asks the go command on PATH. This alone runs with the user's
// environment, and it sees no source.
func findToolchain(ctx context.Context) (toolchain, error) {
	var tc toolchain
	cmd := exec.CommandContext(ctx, "go", "env", "-json", "GOROOT", "GOVERSION", "GOCACHE", "GOMODCACHE")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOWORK=off", "GO111MODULE=off")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return tc, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return tc, errors.New("building Go source needs the go command, which is not on PATH: " + installGo)
	case err != nil:
		return tc, fmt.Errorf("go env: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	if err := json.Unmarshal(out, &tc); err != nil {
		return tc, fmt.Errorf("go env: %w", err)
	}
	if tc.tooOld() {
		if newer := tc.newestDownloaded(); !newer.tooOld() {
			return newer, nil
		}
		return tc, fmt.Errorf("the go command on PATH is %s, which is too old to build plugins: %s", tc.Version, installGo)
	}
	return tc, nil
}

func (tc toolchain) tooOld() bool {
	// A version may have other words around it: "devel go1.27-abcdef ...".
	for word := range strings.FieldsSeq(tc.Version) {
		if version.IsValid(word) {
			return version.Compare(word, "go"+minGo) < 0
		}
	}
	return true
}

// newestDownloaded looks among the toolchains that an older go command has
// fetched, as it does to install Airlock itself.
func (tc toolchain) newestDownloaded() toolchain {
	dir := filepath.Join(tc.ModCache, "golang.org")
	entries, _ := os.ReadDir(dir) // no folder, no toolchains
	for _, entry := range entries {
		v, isToolchain := strings.CutPrefix(entry.Name(), "toolchain@v0.0.1-")
		v, runsHere := strings.CutSuffix(v, "."+runtime.GOOS+"-"+runtime.GOARCH)
		if isToolchain && runsHere && version.Compare(v, tc.Version) > 0 {
			tc.Root, tc.Version = filepath.Join(dir, entry.Name()), v
		}
	}
	return tc
}
