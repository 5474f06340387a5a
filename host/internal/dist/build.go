package main

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/textfile"
)

var supported = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64"}

type target struct{ os, arch string }

var native = target{runtime.GOOS, runtime.GOARCH}

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) program() string {
	if t.os == "windows" {
		return "airlock.exe"
	}
	return "airlock"
}

// parseTargets reads a list with spaces or commas. The empty one stands for all.
func parseTargets(list string) (targets []target, err error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(names) == 0 {
		names = supported
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !slices.Contains(supported, name) {
			return nil, fmt.Errorf("there is no target %q %s", name, textfile.Hint(name, supported))
		}
		system, arch, _ := strings.Cut(name, "/")
		targets = append(targets, target{system, arch})
	}
	return targets, nil
}

// goCommand runs go for the target, with none of the user's settings that would change
// what it makes.
func (t target) goCommand(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off", "GOFLAGS=-mod=readonly", "GOWORK=off")
	return output(cmd)
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", cmd.Args[0], cmd.Args[1], err, stderr.String())
	}
	return out, nil
}

// builder builds a main package, once for each target.
type builder struct {
	pkg, scratch string
	built        map[target]string
}

func (b builder) build(ctx context.Context, t target) (path string, err error) {
	if path, ok := b.built[t]; ok {
		return path, nil
	}
	log.Println("building for", t)
	path = filepath.Join(b.scratch, t.os, t.arch, t.program())
	if _, err := t.goCommand(ctx, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, b.pkg); err != nil {
		return "", err
	}
	b.built[t] = path
	return path, nil
}

// stamp is what go build took from git.
type stamp struct {
	// version is the commit's tag, or else made of its time and hash. It ends in
	// "+dirty" if the working tree had changes.
	version   string
	committed time.Time
}

// unstamped stands in where there was no repository. A zip file knows no earlier year.
var unstamped = stamp{"devel", time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}

func stampOf(program string) (stamp, error) {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return stamp{}, err
	}
	s := unstamped
	if strings.HasPrefix(info.Main.Version, "v") {
		s.version = info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			s.committed, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return s, err
}
