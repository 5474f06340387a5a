package main

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/term"
)

//go:embed starter
var starterFolder embed.FS

type initResult struct {
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project",
		Long: `It writes an airlock.yaml, a small Go tool and a corpus, and makes DIR if need
be. If any of those files is there already, it writes nothing.`,
		Example: "  airlock init demo",
		Args:    takes("[DIR]"),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := a.inDir(cmp.Or(optional(args, 0), "."))
			files, err := writeStarter(dir)
			if err != nil {
				return err
			}
			result := initResult{Dir: dir, Files: files}
			return a.print(result, func() { a.printInit(result) })
		},
	}
}

func writeStarter(dir string) (files []string, err error) {
	starter, err := fs.Sub(starterFolder, "starter")
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(starter, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if path := filepath.Join(dir, name); exists(path) {
			return fmt.Errorf("%s exists, so nothing was written: give init another folder", path)
		}
		files = append(files, name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, os.CopyFS(dir, starter) // which overwrites nothing either
}

func (a *app) printInit(result initResult) {
	a.stdout.Line("%s", term.Bold.Of("Started a project with one tool, slug:"))
	for _, name := range result.Files {
		a.stdout.Line("  %s", filepath.Join(result.Dir, name))
	}
	var steps []step
	if result.Dir != "." {
		steps = append(steps, step{"cd " + shellWord(result.Dir), ""})
	}
	a.printNext(append(steps,
		step{"airlock eval slug", "score it; this first version goes live"},
		step{"$EDITOR tools/slug/main.go", "make the edit that its comment suggests"},
		step{"airlock propose slug", "take the edit through the gate"},
		step{"airlock serve", "serve the live version over MCP"},
	)...)
}
