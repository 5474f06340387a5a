package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) corpusRotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate TOOL",
		Short: "Make the used hidden cases dev, and start a new ledger on the rest",
		Long: `Each attempt on the hidden split makes the next harder to pass. Add new cases, and
rotate before another attempt uses them. It cannot be undone, and it leaves the corpus
file as it is: the store remembers which cases are dev.`,
		Example: "  airlock corpus rotate slug",
		Args:    takes("TOOL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			done, err := operate(cmd.Context(), a, func(r rollout.Rollout) (rollout.Rotated, error) { return r.Rotate(cmd.Context(), args[0]) })
			if err != nil {
				return err
			}
			return a.print(done, func() {
				a.stdout.Line("%s has a new ledger, and %s moved to dev.", term.Bold.Of(done.Tool), count(done.Moved, "hidden case"))
				a.stdout.Line("A rewrite must win at least %d of %s.", done.WinsNeeded, count(done.HiddenGroups, "hidden group"))
				if len(done.Stale) > 0 {
					a.stdout.Line("To be judged again before going live: %s.", strings.Join(done.Stale, ", "))
				}
			})
		},
	}
}
