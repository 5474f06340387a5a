package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
)

func (a *app) proposeCommand() *cobra.Command {
	var opts rollout.ProposeOptions
	var remove bool
	cmd := &cobra.Command{
		Use:   "propose TOOL [PATH]",
		Short: "Take a rewrite through the gate",
		Long: `Without PATH, it proposes the source and contract that airlock.yaml names. A PATH
keeps the live contract, unless it is a folder with a contract.yaml. Proposing
the same again resumes an interrupted run, or repeats the verdict.

To replace an upstream's tool, give it an entry under tools that has "upstream".
The dev cases of the tools that call TOOL are run too.

With --remove, it asks to stop serving TOOL. That waits in review, and once it
is approved, a rollback brings the tool back.`,
		Example: `  airlock propose slug
  airlock propose slug rewrites/tidy.go --equivalent
  airlock propose slug --remove --reason "nobody calls it"`,
		Args: takes("TOOL", "[PATH]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := notEmpty(cmd, "contract"); err != nil {
				return err
			}
			if remove && (len(args) > 1 || opts.Contract != "" || opts.Equivalent) {
				return errors.New("a removal has no source: leave out PATH, --contract and --equivalent")
			}
			opts.Source, opts.Contract = a.find(optional(args, 1)), a.find(opts.Contract)
			return a.move(cmd.Context(), func(r rollout.Rollout) (rollout.Outcome, error) {
				if remove {
					return r.ProposeRemoval(cmd.Context(), args[0], opts.Provenance.Note, opts.Origin)
				}
				return r.Propose(cmd.Context(), args[0], opts)
			})
		},
	}
	cmd.Flags().StringVar(&opts.Contract, "contract", "", "change the description or schemas as `FILE` says")
	cmd.Flags().BoolVar(&opts.Equivalent, "equivalent", false, "claim only that it is no worse, as for a port")
	cmd.Flags().StringVar(&opts.Origin, "origin", "operator", "say `WHO` wrote it; code from a model, agent or registry stays in a worker once live")
	cmd.Flags().BoolVar(&remove, "remove", false, "ask to stop serving the tool")
	cmd.Flags().StringVar(&opts.Provenance.Note, "reason", "", "keep `REASON` with it, for whoever reviews it")
	return cmd
}
