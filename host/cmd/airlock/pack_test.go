package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airlock/airlock/conformance/registrytest"
	"github.com/airlock/airlock/host/internal/pack"
	"github.com/airlock/airlock/host/internal/quickjs/quickjstest"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// TestPackageScripts runs testdata/packages, each script with what it needs installed.
func TestPackageScripts(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T) (variable, value string){
		"pack":     func(t *testing.T) (string, string) { return "QUICKJS", quickjstest.Cache(t).Path() },
		"sign":     func(*testing.T) (string, string) { return passwordVariable, "" },
		"minisign": func(t *testing.T) (string, string) { return "MINISIGN", registrytest.Program(t, "minisign") },
		"pull":     func(t *testing.T) (string, string) { return "REPO", "oci://" + registrytest.Start(t).Host + "/team" },
	} {
		t.Run(name, func(t *testing.T) {
			variable, value := prepare(t)
			testscript.Run(t, testscript.Params{
				Files:               []string{"testdata/packages/" + name + ".txtar"},
				RequireExplicitExec: true,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exits, "json": checkJSON, "replace": replace,
				},
				Setup: func(env *testscript.Env) error {
					env.Setenv("AIRLOCK_CACHE", t.TempDir())
					env.Setenv(variable, value)
					return writePlugins(t, env.WorkDir)
				},
			})
		})
	}
}

func TestClassify(t *testing.T) {
	const all = "invoke score critique"
	for _, c := range []struct{ exports, given, file, text, want string }{
		{exports: "_initialize score other", want: "scorer/score"},
		{exports: "_start", want: "/_start"},
		{exports: "count", given: "tool", want: "tool/count"},
		{exports: "one two", want: "/"},
		{exports: all, want: "/"},
		{exports: all, given: "critic", want: "critic/critique"},
		{exports: all, file: "a.ts", text: "// a: Tool\nconst f: Scorer<number> = () => 1;", want: "scorer/score"},
		{exports: all, file: "a.js", text: "export default () => 1;", want: "/"},
		{exports: "_initialize", want: "the module has no export that can be called"},
	} {
		var funcs string
		for name := range strings.FieldsSeq(c.exports) {
			funcs += fmt.Sprintf("(func (export %q))", name)
		}
		m := pack.Manifest{Kind: c.given}
		err := classify(&m, wasmtest.Wat(t, "(module "+funcs+")"), source.Files{c.file: []byte(c.text)})
		if err != nil && !strings.HasSuffix(err.Error(), c.want) || err == nil && m.Kind+"/"+m.Export != c.want {
			t.Errorf("%+v: got %s/%s, %v", c, m.Kind, m.Export, err)
		}
	}
}
