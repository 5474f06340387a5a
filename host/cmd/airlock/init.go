package main

import (
	"cmp"
	"embed"
	"maps"
	"path"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/scaffold"
)

//go:embed starter
var starterFolder embed.FS

// starterCode is the starter's tool, in each language.
var starterCode = map[scaffold.Lang]string{scaffold.Go: "tools/slug/main.go", scaffold.TypeScript: "tools/slug/index.ts"}

type initResult struct {
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
}

func (a *app) initCommand() *cobra.Command {
	lang := scaffold.Go
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project",
		Long: `It writes an airlock.yaml, a small tool and a corpus, and makes DIR if need be.
If any of those files is there already, it writes nothing.`,
		Example: "  airlock init demo\n  airlock init demo --lang ts",
		Args:    takes("[DIR]"),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := a.inDir(cmp.Or(optional(args, 0), "."))
			files, err := starter(lang)
			if err == nil {
				err = files.Create(dir)
			}
			if err != nil {
				return err
			}
			result := initResult{Dir: dir, Files: files.Names()}
			return a.print(result, func() { a.printInit(result, starterCode[lang]) })
		},
	}
	defineLang(cmd, &lang)
	return cmd
}

func starter(lang scaffold.Lang) (scaffold.Files, error) {
	files, code := scaffold.Files{}, starterCode[lang]
	err := files.AddFS(".", starterFolder, "starter")
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return path.Dir(name) == path.Dir(code) && name != code })
	files.Add(path.Dir(code), scaffold.Support(lang))
	return files, err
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
