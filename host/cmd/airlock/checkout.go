package main

import (
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
)

func (a *app) checkoutCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "checkout TOOL",
		Short:   "Write the live source back to the tool's source path",
		Long:    "It keeps edits that were never proposed, unless forced, and leaves airlock.yaml alone.",
		Example: "  airlock checkout slug",
		Args:    takes("TOOL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := operate(cmd.Context(), a, func(r rollout.Rollout) (rollout.CheckedOut, error) {
				return r.Checkout(cmd.Context(), args[0], force)
			})
			if err != nil {
				return err
			}
			return a.print(c, func() { a.printCheckout(c) })
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "discard edits that no version holds")
	return cmd
}

func (a *app) printCheckout(c rollout.CheckedOut) {
	a.printWarnings(c.Warnings)
	if c.Changed {
		a.stdout.Line("Wrote the source of %s %s to %s.", c.Tool, c.ID, shorten(c.Path))
	} else {
		a.stdout.Line("%s already holds the source of %s %s.", shorten(c.Path), c.Tool, c.ID)
	}
}
