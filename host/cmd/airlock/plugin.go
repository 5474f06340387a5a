package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/registry"
	"github.com/airlock/airlock/host/internal/textfile"
)

// pluginForms is what help says of a PLUGIN argument.
const pluginForms = `PLUGIN is a .go, .js or .ts file, a recipe, a folder, a .wasm module, an Extism
manifest, a package file or an oci:// reference.`

// openPlugin turns a PLUGIN argument into its module and what that brings; load it
// with its Start. A manifest's module is fetched only under the HTTP rules. In a
// project's folder, the project's trusted keys and pins apply.
func (a *app) openPlugin(ctx context.Context, builder build.Builder, arg string, sandbox config.Sandbox, http []string) (*project.Plugin, error) {
	cfg, err := a.projectHere()
	if err != nil {
		return nil, err
	}
	if !registry.IsRemote(arg) {
		arg = a.find(arg)
	}
	opener := project.Opener{Dir: cmp.Or(a.dir, "."), Project: cfg, Sandbox: sandbox, HTTP: http, Hint: flagHint}
	return opener.Open(ctx, builder, arg)
}

// blamePlugin ends a command on an error, with exit code 1 if its plugin is at fault.
func (a *app) blamePlugin(err error) error {
	fault := pluginFault(err)
	if fault == nil {
		return err
	}
	a.fail(fault.Code, fault.Message)
	return errFailed
}

// allowFetch defines --allow-http for a command that runs nothing.
func allowFetch(cmd *cobra.Command, rules *[]string) {
	cmd.Flags().StringArrayVar(rules, "allow-http", nil, "allow a manifest's module to be fetched from `HOST`; may be repeated")
}

// projectHere returns the project that a command which needs none is run in, or
// nil. A fault in its file counts only if keys may be trusted there.
func (a *app) projectHere() (*config.Project, error) {
	dir := cmp.Or(a.dir, ".")
	cfg, err := config.Load(dir)
	if err != nil && !mayTrustKeys(filepath.Join(dir, config.FileName)) {
		return nil, nil
	}
	return cfg, err
}

func mayTrustKeys(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return exists(path)
	}
	defer file.Close()
	text, err := textfile.Read(path, file, 16)
	return err != nil || strings.Contains(strings.ToLower(string(text)), "trusted")
}
