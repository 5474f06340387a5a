package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/promptfoo"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/textfile"
)

type importedCorpus struct {
	File    string           `json:"file"`
	Cases   int              `json:"cases"`
	Asserts int              `json:"asserts"`
	Scorers string           `json:"scorers"`
	Models  []string         `json:"models"`
	Losses  []promptfoo.Loss `json:"losses"`
}

func (a *app) corpusImportCommand() *cobra.Command {
	var output string
	var force bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Make a corpus from promptfoo's tests",
		Long: `FILE is a promptfooconfig.yaml, a list of tests as YAML, JSON or JSONL, or a CSV
with __expected columns. It lists all that it could not carry over.`,
		Example: "  airlock corpus import promptfooconfig.yaml -o corpus/answer.jsonl",
		Args:    takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !strings.EqualFold(filepath.Ext(output), ".jsonl") {
				return usagef("the corpus is written as JSONL, so --output must end in .jsonl")
			}
			result, err := work(cmd.Context(), a, func(*term.Progress) (importedCorpus, error) {
				return importCorpus(a.find(args[0]), a.inDir(output), force)
			})
			if err != nil {
				return err
			}
			return a.print(result, func() { a.printImported(result, output) })
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "corpus.jsonl", "write the corpus to `FILE`")
	cmd.Flags().BoolVar(&force, "force", false, "replace that file if it exists")
	return cmd
}

func importCorpus(from, to string, force bool) (importedCorpus, error) {
	if exists(to) && !force {
		return importedCorpus{}, fmt.Errorf("%s exists: name another file with --output, or replace it with --force", to)
	}
	suite, err := promptfoo.Import(from)
	if err != nil {
		return importedCorpus{}, err
	}
	if old, err := os.Stat(to); err == nil && slices.ContainsFunc(suite.Read, func(read fs.FileInfo) bool { return os.SameFile(read, old) }) {
		return importedCorpus{}, fmt.Errorf("%s is among the files being imported: name another with --output", to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return importedCorpus{}, err
	}
	if err := textfile.WriteFile(to, suite.Corpus); err != nil {
		return importedCorpus{}, fmt.Errorf("cannot write %w", err)
	}
	return importedCorpus{
		File: to, Cases: suite.Cases, Asserts: suite.Asserts, Scorers: suite.Scorers(),
		Models: append([]string{}, suite.Models...), Losses: append([]promptfoo.Loss{}, suite.Losses...),
	}, nil
}

func (a *app) printImported(c importedCorpus, output string) {
	a.stdout.Line("Wrote %s with %s to %s.", count(c.Cases, "case"), count(c.Asserts, "assertion"), shorten(c.File))
	if len(c.Losses) > 0 {
		a.stdout.Line("\nNot carried over as it was:")
	}
	for _, loss := range c.Losses {
		a.stdout.Line("  %s: %s", position(loss.File, loss.Line), loss.Message)
	}
	a.stdout.Line("\nPut this under the tool in airlock.yaml:\n")
	a.stdout.Line("    corpus: %s", strconv.Quote(filepath.ToSlash(output)))
	for line := range strings.Lines(c.Scorers) {
		a.stdout.Line("    %s", strings.TrimSuffix(line, "\n"))
	}
	if len(c.Models) > 0 {
		a.stdout.Line("\nAlso define these under \"models\": %s.", strings.Join(c.Models, ", "))
	}
	a.printNext(a.step("look for weak spots", "corpus", "check"))
}
