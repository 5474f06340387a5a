package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/textfile"
)

type buildResult struct {
	Path   string `json:"path"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

func (a *app) buildCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "build PATH -o FILE",
		Short: "Build source into a module",
		Long: `PATH is a .go, .js or .ts file, or a folder. It needs no project. The module
runs without a toolchain. One built from Go also runs on other Extism hosts.`,
		Example: "  airlock build tools/slug -o slug.wasm",
		Args:    takes("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if filepath.Ext(output) != ".wasm" { // which also keeps it from overwriting source
				return usagef("build needs -o FILE, with a name that ends in .wasm")
			}
			result, err := work(cmd.Context(), a, func(progress *term.Progress) (buildResult, error) {
				progress.Update("building", 0, 0)
				return buildTo(cmd.Context(), a.find(args[0]), a.inDir(output))
			})
			if fault := pluginFault(err); fault != nil {
				a.fail(fault.Code, fault.Message)
				return errFailed
			} else if err != nil {
				return err
			}
			return a.print(result, func() { a.stdout.Line("Wrote %s (%s).", result.Path, size(int64(result.Size))) })
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the module to `FILE`")
	return cmd
}

func buildTo(ctx context.Context, path, output string) (buildResult, error) {
	h, builder, err := project.Runtime(config.Sandbox{}, nil)
	if err != nil {
		return buildResult{}, err
	}
	defer h.Close()
	module, err := moduleOf(ctx, builder, path)
	if err != nil {
		return buildResult{}, err
	}
	if err := os.WriteFile(output, module, 0o666); err != nil {
		return buildResult{}, textfile.Unreadable(output, err)
	}
	return buildResult{Path: output, Size: len(module), SHA256: fmt.Sprintf("%x", sha256.Sum256(module))}, nil
}

// moduleOf builds the user's own source, so path may be a link, and a go.mod
// beside it may declare dependencies.
func moduleOf(ctx context.Context, builder build.Builder, path string) ([]byte, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	if info, err := os.Stat(target); err == nil && filepath.Ext(target) == ".wasm" && info.Size() > host.MaxModule {
		return nil, &host.Error{Code: host.CodeInvalidModule, Message: fmt.Sprintf("%s is over the limit of %d MiB for a module", path, host.MaxModule>>20)}
	}
	files, err := source.Read(target)
	if err != nil {
		return nil, err
	}
	if module, ok := files.Wasm(); ok {
		return module, nil
	}
	deps, err := build.ReadDeps(target)
	if err != nil {
		return nil, err
	}
	return builder.Module(ctx, files, deps)
}
