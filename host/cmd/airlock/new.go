package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/scaffold"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/textfile"
)

type newResult struct {
	Dir   string        `json:"dir"`
	Lang  scaffold.Lang `json:"lang"`
	Files []string      `json:"files"`
	Entry string        `json:"entry,omitempty"` // for airlock.yaml
}

func (a *app) newCommand() *cobra.Command {
	var lang scaffold.Lang
	cmd := &cobra.Command{
		Use:   "new tool|scorer|critic|recipe|types [NAME]",
		Short: "Start a plugin, with a test",
		Long: `It writes a small plugin that works to the folder NAME, which by default is named
after its kind. If any of its files is there already, it writes nothing.

"new recipe" writes a tool that is a prompt with checks, and has no code.

"new types" is for a plugin that exists, in NAME or the working folder. It writes
or refreshes only what editors and tests need: a copy of the Go SDK that go.mod
points to, or airlock.d.ts and tsconfig.json.`,
		Example: `  airlock new scorer overlap --lang ts
  airlock new tool tools/keywords
  airlock new recipe tools/keywords
  airlock new types tools/slug`,
		Args: takes("tool, scorer, critic, recipe or types", "[NAME]"),
		RunE: func(_ *cobra.Command, args []string) error {
			switch kind, name := args[0], optional(args, 1); {
			case kind == "types":
				return a.newTypes(a.inDir(cmp.Or(name, ".")), lang)
			case kind == "recipe" && lang != "":
				return usagef("a recipe is YAML: leave out --lang")
			case kind == "recipe":
				return a.newPlugin(kind, cmp.Or(name, kind), scaffold.YAML)
			case slices.Contains(scaffold.Kinds, kind):
				return a.newPlugin(kind, cmp.Or(name, kind), cmp.Or(lang, scaffold.Go))
			default:
				return usagef("there is no kind %.60q %s", kind, textfile.Hint(kind, slices.Concat(scaffold.Kinds, []string{"recipe", "types"})))
			}
		},
	}
	defineLang(cmd, &lang)
	return cmd
}

func defineLang(cmd *cobra.Command, lang *scaffold.Lang) {
	cmd.Flags().Func("lang", "write it in `LANG`: go (the default) or ts", func(text string) error {
		if *lang = scaffold.Lang(strings.ToLower(text)); *lang != scaffold.Go && *lang != scaffold.TypeScript {
			return fmt.Errorf("choose %s or %s", scaffold.Go, scaffold.TypeScript)
		}
		return nil
	})
}

func (a *app) newPlugin(kind, name string, lang scaffold.Lang) error {
	dir := a.inDir(name)
	if exists(filepath.Join(dir, config.FileName)) {
		return fmt.Errorf("%s holds %s, and a plugin needs a folder of its own: give another NAME", dir, config.FileName)
	}
	files, err := scaffold.Plugin(kind, lang)
	if err == nil {
		err = files.Create(dir)
	}
	if err != nil {
		return err
	}
	if filepath.Clean(name) == "." { // which airlock.yaml cannot be in
		name, _ = filepath.Abs(dir)
	}
	result := newResult{Dir: dir, Lang: lang, Files: files.Names(), Entry: scaffold.Entry(kind, name)}
	return a.print(result, func() { a.printNew(kind, result) })
}

func (a *app) printNew(kind string, result newResult) {
	a.printWritten("Started a "+kind+":", result.Dir, result.Files)
	where := "under a tool in"
	if kind == "tool" || kind == "recipe" {
		where = "to"
	}
	a.stdout.Line("\nTo use it, add this %s %s:", where, config.FileName)
	for line := range strings.Lines(result.Entry) {
		a.stdout.Line("  %s", strings.TrimSuffix(line, "\n"))
	}
	if kind == "recipe" {
		a.printNext(
			step{"$EDITOR " + shellWord(filepath.Join(result.Dir, "prompt.md")), "make it your own"},
			step{"airlock run " + shellWord(result.Dir) + ` --allow-model local --input '{"text": "..."}'`, "call it once"},
		)
		return
	}
	code, test := "main.go", "go test"
	if result.Lang == scaffold.TypeScript {
		code, test = "index.ts", "node --test"
	}
	a.printNext(append(enter(result.Dir),
		step{test, "run its test"},
		step{"$EDITOR " + code, "make it your own"},
		step{"airlock verify .", "check it against what a " + kind + " must do"},
	)...)
}

func (a *app) newTypes(dir string, lang scaffold.Lang) (err error) {
	if lang == "" {
		if lang, err = scaffold.Detect(dir); err != nil {
			return err
		}
	}
	files, err := scaffold.Refresh(dir, lang)
	if err != nil {
		return err
	}
	result := newResult{Dir: dir, Lang: lang, Files: files.Names()}
	return a.print(result, func() { a.printWritten("Wrote:", dir, result.Files) })
}

func (a *app) printWritten(title, dir string, files []string) {
	a.stdout.Line("%s", term.Bold.Of(title))
	for _, name := range files {
		a.stdout.Line("  %s", filepath.Join(dir, name))
	}
}

// enter is the step into a folder, unless that is the working one.
func enter(dir string) []step {
	if filepath.Clean(dir) == "." {
		return nil
	}
	return []step{{"cd " + shellWord(dir), ""}}
}
