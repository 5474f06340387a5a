// Package doctor finds out what this machine can do for Airlock, by trying it.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/memory"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/quickjs"
	"github.com/airlock/airlock/host/internal/worker"
)

// Report is what Examine found.
type Report struct {
	// OK is false if a wall is missing under the strict setting.
	OK     bool    `json:"ok"`
	Strict bool    `json:"strict"`
	Walls  []Check `json:"walls"`
	// Tools cost a feature or some speed when they are missing, but no safety.
	Tools []Check `json:"tools"`
}

// Check is one finding. Detail says what it gives, or why it is missing.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func check(name, detail string, err error) Check {
	if err != nil {
		detail = strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	return Check{name, err == nil, detail}
}

// AllWalls reports whether no wall is missing.
func (r Report) AllWalls() bool {
	return !slices.ContainsFunc(r.Walls, func(c Check) bool { return !c.OK })
}

// Examine is strict if asked to be, or if the project in dir is. There need be none.
func Examine(ctx context.Context, dir string, strict bool) (Report, error) {
	if _, err := os.Stat(filepath.Join(dir, config.FileName)); err == nil {
		cfg, err := config.Load(dir)
		if err != nil {
			return Report{}, err
		}
		strict = strict || cfg.Sandbox.Strict
	}
	r := Report{Strict: strict, Walls: walls(ctx, "wazero", "")}
	wasmtime, noWasmtime := worker.FindWasmtime()
	if noWasmtime == nil {
		r.Walls = append(r.Walls, walls(ctx, "wasmtime", wasmtime)...)
	}
	version, noGo := build.GoVersion(ctx)
	interpreter, noInterpreter := project.QuickJS().Find()
	r.Tools = []Check{
		check("go", version+" builds Go source", noGo), check("wasmtime", wasmtime, noWasmtime), fastReset(), cache(),
		check("js", quickjs.Package+" runs JavaScript and TypeScript, from "+interpreter, noInterpreter),
	}
	r.OK = !strict || r.AllWalls()
	return r, ctx.Err()
}

func walls(ctx context.Context, engine, command string) (checks []Check) {
	found, err := worker.Probe(ctx, command)
	if err != nil {
		return []Check{check(engine+": worker", "", err)}
	}
	for _, wall := range found {
		checks = append(checks, Check{engine + ": " + wall.Name, wall.Up, wall.Detail})
	}
	return checks
}

func fastReset() Check {
	var err error
	if !memory.TracksWrites() {
		err = errors.New("it needs Linux's /proc/self/pagemap; without that, each call copies the whole snapshot")
	}
	return check("fast reset", "a call restores only the pages that it wrote", err)
}

func cache() Check {
	dir := project.CacheDir()
	if dir == "" {
		return check("cache", "", errors.New("every command compiles anew: set AIRLOCK_CACHE to a folder"))
	}
	made := os.MkdirAll(dir, 0o700)
	file, err := os.CreateTemp(dir, "doctor")
	if err == nil {
		err = errors.Join(file.Close(), os.Remove(file.Name()))
	}
	return check("cache", dir, cmp.Or(made, err))
}
