// Package quickjs turns bundled JavaScript into an ordinary plugin.
//
// It gets the pinned build of QuickJS, links into it a little glue that speaks
// the host's ABI, and adds the prelude and the script as package script lays down.
package quickjs

import (
	"context"
	"fmt"
	"sync"

	"github.com/airlock/airlock/host/internal/bundle"
	"github.com/airlock/airlock/host/internal/script"
	"github.com/airlock/airlock/plugins/prelude"
)

// Module makes the plugin that runs a script. It fetches QuickJS if the cache
// lacks it. The same script gives the same bytes.
func (c Cache) Module(ctx context.Context, s bundle.Script) ([]byte, error) {
	first, err := compilePrelude()
	if err != nil {
		return nil, fmt.Errorf("the JavaScript prelude: %w", err)
	}
	interpreter, err := c.interpreter(ctx)
	if err != nil {
		return nil, err
	}
	return script.Join(interpreter, map[string]string{script.Prelude: first, script.Code: s.Code, script.Lines: s.Lines}), nil
}

var compilePrelude = sync.OnceValues(func() (string, error) { return bundle.Prelude(prelude.Files) })

// linked is the interpreter, which the pin makes the same from every cache.
var linked struct {
	sync.Mutex
	module []byte
}

func (c Cache) interpreter(ctx context.Context) ([]byte, error) {
	linked.Lock()
	defer linked.Unlock()
	if linked.module != nil {
		return linked.module, nil
	}
	quickjs, err := c.Get(ctx)
	if err == nil {
		linked.module, err = link(quickjs)
	}
	return linked.module, err
}
