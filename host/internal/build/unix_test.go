//go:build unix

package build

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestOldGo(t *testing.T) {
	installed, err := findToolchain(t.Context())
	must(t, err)
	bin, modCache := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(bin, "go"), fmt.Sprintf(
		"#!/bin/sh\necho '{\"GOVERSION\": \"go1.22.3\", \"GOCACHE\": %q, \"GOMODCACHE\": %q}'\n", installed.BuildCache, modCache))
	t.Setenv("PATH", bin)
	_, err = Builder{}.Module(t.Context(), program(""), Deps{})
	wantFailure(t, err, false, "go1.22.3, which is too old")

	// A toolchain that it downloaded lies beneath GOMODCACHE, where the go
	// command allows no overlay.
	dir := filepath.Join(modCache, "golang.org")
	must(t, os.Mkdir(dir, 0o777))
	must(t, os.Symlink(installed.Root, filepath.Join(dir, "toolchain@v0.0.1-go"+minGo+"."+runtime.GOOS+"-"+runtime.GOARCH)))
	t.Setenv("GOMODCACHE", modCache)
	mustBuild(t, Builder{}, program(""), Deps{})
}

func TestStoppingKillsChildren(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	cmd := exec.Command("sh", "-c", "(echo; sleep 60; echo survived) & wait")
	cmd.Stdout = w

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = r.Read(make([]byte, 1)) // the child has started
		cancel()
	}()
	wantFailure(t, runCapped(ctx, cmd, time.Hour, 1<<30), false, "context canceled")
	must(t, w.Close())
	if rest, err := io.ReadAll(r); err != nil || len(rest) > 0 {
		t.Errorf("the child wrote %q, %v", rest, err)
	}
}
