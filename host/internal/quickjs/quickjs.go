// Package quickjs turns bundled JavaScript into an ordinary plugin.
//
// It gets the pinned build of QuickJS, links into it a little glue that speaks
// the host's ABI, and adds the prelude and the script as package script lays down.
package quickjs

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/airlock/airlock/host/internal/bundle"
	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/script"
	"github.com/airlock/airlock/plugins/prelude"
)

// version names what this package's code makes of its inputs, in caches. Raise it
// with any change to that, and with a new esbuild.
const version = 1

// Module makes the plugin that runs a script. It fetches QuickJS if the cache
// lacks it. The same script gives the same bytes.
func (c Cache) Module(ctx context.Context, s bundle.Script) ([]byte, error) {
	const name = "base"
	entry := cache.Cache(c).Entry(name, inputs())
	base := entry.Read(name)
	if base == nil {
		var err error
		if base, err = c.base(ctx); err != nil {
			return nil, err
		}
		entry.Write(name, base)
	}
	return script.Join(base, map[string]string{script.Code: s.Code, script.Lines: s.Lines}), nil
}

// base makes the part of a module that all scripts share.
func (c Cache) base(ctx context.Context) ([]byte, error) {
	quickjs, err := c.Get(ctx)
	if err != nil {
		return nil, err
	}
	interpreter, err := link(quickjs)
	if err != nil {
		return nil, fmt.Errorf("link QuickJS: %w", err)
	}
	code, err := bundle.Prelude(prelude.Files)
	if err != nil {
		return nil, fmt.Errorf("the JavaScript prelude: %w", err)
	}
	return script.Join(interpreter, map[string]string{script.Prelude: code}), nil
}

// inputs is all that base depends on.
func inputs() []byte {
	all := fmt.Append(nil, version, pin, glue, bridged)
	files, _ := fs.ReadDir(prelude.Files, ".") // they are embedded
	for _, file := range files {
		text, _ := prelude.Files.ReadFile(file.Name())
		all = append(append(all, file.Name()...), text...)
	}
	return all
}
