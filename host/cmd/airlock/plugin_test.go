package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airlock/airlock/conformance/registrytest"
)

// TestPackagesAsSources runs testdata/sources against a real registry, which the
// command "unplug" stops.
func TestPackagesAsSources(t *testing.T) {
	minisign, server := registrytest.Program(t, "minisign"), registrytest.Start(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/sources",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": checkJSON, "replace": replace,
			"unplug": func(*testscript.TestScript, bool, []string) { server.Stop() },
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("AIRLOCK_CACHE", t.TempDir())
			env.Setenv("REPO", "oci://"+server.Host+"/team")
			env.Setenv("MINISIGN", minisign)
			return writePlugins(t, env.WorkDir)
		},
	})
}
