package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) gcCommand() *cobra.Command {
	var age time.Duration
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Free the space that nothing needs",
		Long: `It keeps every version's source and evidence, the whole log, and all that a rollback
needs. It is safe while servers and other commands run.`,
		Example: "  airlock gc --dry-run\n  airlock gc --older-than 168h",
		Args:    takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if age < 0 {
				return usagef("--older-than cannot be negative")
			}
			done, err := operate(cmd.Context(), a, func(r rollout.Rollout) (rollout.Collected, error) { return r.Collect(cmd.Context(), age, dryRun) })
			if err != nil {
				return err
			}
			return a.print(done, func() { a.printCollected(done) })
		},
	}
	cmd.Flags().DurationVar(&age, "older-than", 30*24*time.Hour, "keep rejected modules, tries and saved runs that are younger than `AGE`")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be freed")
	return cmd
}

func (a *app) printCollected(done rollout.Collected) {
	table := term.Table{Header: []string{"WHAT", "COUNT", "SIZE"}}
	add := func(what string, p store.Pile) {
		if p.Count > 0 {
			table.Add(what, p.Count, size(p.Bytes))
		}
	}
	add("modules of rejected and unproven versions", done.Modules)
	if done.Tries > 0 {
		table.Add("tries", done.Tries, "")
	}
	add("blobs that nothing refers to", done.Blobs)
	add("saved runs", done.Runs)
	add("kept folders that no rollback uses", done.Folders)
	add("temporary files", done.Temporary)
	add("free pages of the database", done.Pages)
	switch {
	case table.Len() == 0:
		a.stdout.Line("There is nothing to free.")
	case done.DryRun:
		a.stdout.Line("It would free %s. Nothing was removed.", size(done.Bytes))
	default:
		a.stdout.Line("Freed %s.", size(done.Bytes))
	}
	a.printTable(table)
}
