package main

import (
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
)

func (a *app) approveCommand() *cobra.Command {
	var opts rollout.ApproveOptions
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Make a candidate in review live",
		Long: `If the live version, corpus or rubric has changed, the candidate is first judged
again. With --seal it goes live only on the evidence that you saw. A running
server switches to it by itself.

For a new tool, it writes the source to tools/NAME, and adds an entry with no
grants to airlock.yaml. If that is interrupted, approve it again.`,
		Example: `  airlock approve v2
  airlock approve v2 --seal 3f2a9c41d07be58a6c13 --comment "read the diff"
  airlock approve v3 --override "fixes the outage" --now`,
		Args: takes("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := notEmpty(cmd, "override", "seal"); err != nil {
				return err
			}
			return a.move(cmd.Context(), func(r rollout.Rollout) (rollout.Outcome, error) {
				return r.Approve(cmd.Context(), args[0], opts)
			})
		},
	}
	cmd.Flags().StringVar(&opts.Override, "override", "", "send a rejected or unproven one on, and log `REASON`")
	cmd.Flags().BoolVar(&opts.Now, "now", false, "with --override, skip shadow and review")
	cmd.Flags().StringVar(&opts.Seal, "seal", "", "only if it is still as show gave it, with this `SEAL`")
	cmd.Flags().StringVar(&opts.Comment, "comment", "", "log `TEXT` with the approval")
	return cmd
}
