package main

import (
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
)

func (a *app) rollbackCommand() *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use:   "rollback TOOL",
		Short: "Make an earlier version live again",
		Long:  "Each rollback goes one version further back. A running server follows by itself.",
		Example: `  airlock rollback slug
  airlock rollback slug --to v1`,
		Args: takes("TOOL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := notEmpty(cmd, "to"); err != nil {
				return err
			}
			return a.move(cmd.Context(), func(r rollout.Rollout) (rollout.Outcome, error) {
				return r.Rollback(cmd.Context(), args[0], to)
			})
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "go to the retired version `ID`")
	return cmd
}
