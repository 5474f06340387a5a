// Package project turns an airlock.yaml into running parts: the store, the host
// and the builder, and through them tools, scorers and corpora.
package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

// StoreDir is the folder, beside airlock.yaml, that holds a project's state.
const StoreDir = ".airlock"

// Project is an open project. It is safe for concurrent use.
type Project struct {
	// Config is airlock.yaml as it was at Open. See also Project.Current.
	Config *config.Project
	Store  *store.Store

	host    *host.Host
	builder build.Builder

	mu      sync.Mutex
	scorers map[scorerKey]*host.Plugin
}

// Open opens the project in dir. It builds and loads nothing yet.
func Open(ctx context.Context, dir string) (*Project, error) {
	cfg, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	h, builder, err := Runtime()
	if err != nil {
		return nil, err
	}
	s, err := store.Open(ctx, filepath.Join(cfg.Dir, StoreDir))
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return &Project{Config: cfg, Store: s, host: h, builder: builder, scorers: map[scorerKey]*host.Plugin{}}, nil
}

// Close closes the store, and every plugin that the project loaded.
func (p *Project) Close() error { return errors.Join(p.host.Close(), p.Store.Close()) }

// Current returns a tool as airlock.yaml has it now. Decisions use this, so that
// a server that has run for days holds a candidate to the same rules as the CLI.
func (p *Project) Current(name string) (*config.Tool, error) {
	cfg, err := config.Load(p.Config.Dir)
	if err != nil {
		return nil, err
	}
	return cfg.Tool(name)
}

// Runtime returns a host and a builder that use the user's cache, which all
// projects share: $AIRLOCK_CACHE, or else "airlock" in the system's cache
// folder. A user who has neither gets no cache.
func Runtime() (*host.Host, build.Builder, error) {
	dir := os.Getenv("AIRLOCK_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			h, err := host.New(nil)
			return h, build.Builder{}, err
		}
		dir = filepath.Join(base, "airlock")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, build.Builder{}, err
	}
	h, err := host.New(&host.Options{CacheDir: filepath.Join(dir, "compiled")})
	return h, build.Builder{CacheDir: filepath.Join(dir, "build")}, err
}
