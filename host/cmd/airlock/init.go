package main

import (
	"cmp"
	"context"
	"embed"
	"maps"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/scaffold"
)

//go:embed starter
var starterFolder embed.FS

// starterCode is the starter's tool, in each language.
var starterCode = map[scaffold.Lang]string{scaffold.Go: "tools/slug/main.go", scaffold.TypeScript: "tools/slug/index.ts"}

type initResult struct {
	Dir   string        `json:"dir"`
	Files []string      `json:"files"`
	Lang  scaffold.Lang `json:"lang"`
}

func (a *app) initCommand() *cobra.Command {
	var lang scaffold.Lang
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project",
		Long: `It writes an airlock.yaml with its schema for editors, a small tool and a corpus,
and makes DIR if need be. If any of those files is there already, it writes nothing.`,
		Example: "  airlock init demo\n  airlock init demo --lang ts",
		Args:    takes("[DIR]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if lang == "" {
				lang = a.buildableLang(cmd.Context())
			}
			dir := a.inDir(cmp.Or(optional(args, 0), "."))
			files, err := starter(lang)
			if err = cmp.Or(err, cmd.Context().Err()); err == nil {
				err = files.Create(dir)
			}
			if err != nil {
				return err
			}
			result := initResult{Dir: dir, Files: schemaLast(files.Names()), Lang: lang}
			return a.print(result, func() { a.printInit(result, starterCode[lang]) })
		},
	}
	defineLang(cmd, &lang)
	cmd.Flag("lang").Usage = "write the tool in `LANG`: go or ts (default go, if that is installed)"
	return cmd
}

// buildableLang is Go if this machine can build that.
func (a *app) buildableLang(ctx context.Context) scaffold.Lang {
	if _, err := build.GoVersion(ctx); err == nil || ctx.Err() != nil {
		return scaffold.Go
	}
	a.stderr.Line("This machine cannot build Go (airlock doctor says why), so the tool is in TypeScript.")
	return scaffold.TypeScript
}

func starter(lang scaffold.Lang) (scaffold.Files, error) {
	schema, err := config.FileSchema()
	if err != nil {
		return nil, err
	}
	files, code := scaffold.Files{config.SchemaFileName: schema}, starterCode[lang]
	err = files.AddFS(".", starterFolder, "starter")
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return path.Dir(name) == path.Dir(code) && name != code })
	files.Add(path.Dir(code), scaffold.Support(lang))
	return files, err
}

// schemaLast keeps airlock.yaml first in the list, where scripts look for it.
func schemaLast(names []string) []string {
	return append(slices.DeleteFunc(names, func(name string) bool { return name == config.SchemaFileName }), config.SchemaFileName)
}

func (a *app) printInit(result initResult, code string) {
	a.printWritten("Started a project with one tool, slug:", result.Dir, result.Files)
	a.printNext(append(enter(result.Dir),
		step{"airlock eval slug", "score it; this first version goes live"},
		step{"$EDITOR " + code, "make the edit that its comment suggests"},
		step{"airlock propose slug", "take the edit through the gate"},
		step{"airlock serve", "serve the live version over MCP"},
	)...)
}
