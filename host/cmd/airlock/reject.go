package main

import (
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
)

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "reject ID",
		Short:   "Turn a candidate away",
		Example: `  airlock reject v2 --reason "too hard to read"`,
		Args:    takes("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.move(cmd.Context(), func(r rollout.Rollout) (rollout.Outcome, error) {
				return r.Reject(cmd.Context(), args[0], reason)
			})
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "log `REASON`")
	return cmd
}
