package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/term"
)

type runResult struct {
	Output  string        `json:"output"`
	Bytes   []byte        `json:"output_base64,omitempty"` // if a JSON string cannot hold Output
	Error   *host.Error   `json:"error"`
	Fuel    int64         `json:"fuel"`
	Memory  int64         `json:"memory"`
	Elapsed time.Duration `json:"elapsed_ns"`
	Trace   []host.Event  `json:"trace"`
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Call a plugin once",
		Long: `FILE is a .wasm, .go, .js or .ts file, or a folder. It needs no project. The
output goes to standard output, and logs, steps and denials to standard error.
The plugin can reach only what the --allow flags grant.`,
		Example: `  airlock run tools/slug --input '{"title": "Hello World"}'
  airlock run count.wasm --export count_vowels --input-file - < book.txt`,
		Args: takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := flags.spec(cmd, filepath.Base(args[0]))
			if err != nil {
				return err
			}
			input, err := a.readInput(cmd, flags)
			if err != nil {
				return err
			}
			return a.printRun(work(cmd.Context(), a, func(progress *term.Progress) (host.Result, error) {
				return a.call(cmd.Context(), progress, a.find(args[0]), spec, &flags, input)
			}))
		},
	}
	flags.define(cmd)
	return cmd
}

func (a *app) call(ctx context.Context, progress *term.Progress, path string, spec *host.Spec, f *runFlags, input []byte) (host.Result, error) {
	done, err := a.grant(ctx, &f.grants, spec)
	if err != nil {
		return host.Result{}, err
	}
	defer done()
	f.sandbox.CAFile = a.find(f.sandbox.CAFile)
	h, builder, err := project.Runtime(f.sandbox, warnNow)
	if err != nil {
		return host.Result{}, err
	}
	defer h.Close()

	progress.Update("building", 0, 0)
	module, err := moduleOf(ctx, builder, path)
	if err != nil {
		return host.Result{}, err
	}
	progress.Update("loading", 0, 0)
	plugin, err := h.Load(ctx, module, spec)
	if err != nil {
		return host.Result{}, err
	}
	export := f.export
	if export == "" {
		if export, err = defaultExport(plugin.Exports()); err != nil {
			return host.Result{}, err
		}
	}
	progress.Update("running", 0, 0)
	return plugin.Call(ctx, export, input, &f.call)
}

func defaultExport(exports []string) (string, error) {
	switch {
	case len(exports) == 0:
		return "", &host.Error{Code: host.CodeInvalidModule, Message: "the module has no export that can be called"}
	case slices.Contains(exports, "invoke"):
		return "invoke", nil
	case len(exports) == 1:
		return exports[0], nil
	case slices.Contains(exports, "_start"):
		return "_start", nil
	}
	return "", usagef("choose an export with --export: the module has %s", strings.Join(exports, ", "))
}

func (a *app) printRun(called host.Result, err error) error {
	result := runResult{
		Output: string(called.Output), Error: pluginFault(err),
		Fuel: called.Fuel, Memory: called.Memory, Elapsed: called.Elapsed, Trace: append([]host.Event{}, called.Trace...),
	}
	if err != nil && result.Error == nil {
		return err
	}
	if !utf8.Valid(called.Output) {
		result.Bytes = called.Output
	}
	for _, event := range result.Trace {
		a.printEvent(event)
	}
	if result.Error != nil {
		a.complain(string(result.Error.Code) + ": " + result.Error.Message)
	}
	return a.report(result, result.Error != nil, func() { a.printOutput(result) })
}

func (a *app) printEvent(e host.Event) {
	switch {
	case e.Denied:
		asked := slices.DeleteFunc([]string{e.Kind, e.Op, e.Target}, func(word string) bool { return word == "" })
		a.stderr.Block(term.Yellow.Of("denied: "), strings.Join(asked, " ")+": "+e.Detail)
	case e.Captured:
		a.stderr.Block(term.Dim.Of("captured: "), strings.TrimSpace(e.Op+" "+e.Target+" "+e.Detail))
	case e.Kind == "step":
		a.stderr.Block(term.Dim.Of("step: "), e.Target+" "+e.Detail)
	case e.Kind == "log":
		a.stderr.Block(term.Dim.Of(e.Op+": "), e.Detail)
	}
}

func (a *app) printOutput(result runResult) {
	if !a.stdout.Terminal() {
		a.stdout.Raw(result.Output)
		return
	}
	if result.Output != "" {
		a.stdout.Raw(term.EscapeLines(strings.TrimSuffix(result.Output, "\n")) + "\n")
	}
	if result.Fuel > 0 {
		a.stderr.Line("%s", term.Dim.Of(duration(result.Elapsed)+", "+grouped(result.Fuel)+" fuel, "+size(result.Memory)))
	}
}
