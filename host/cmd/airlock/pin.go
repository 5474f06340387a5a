package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) pinCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pin [TOOL]",
		Short: "Make what is live now the baseline",
		Long: "Audits measure drift from the baseline, the gate holds contracts against it, and the watch\n" +
			"may roll back to it. TOOL may also name an upstream, or a tool that one passes on.",
		Example: "  airlock pin\n  airlock pin slug",
		Args:    takes("[TOOL]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := operate(cmd.Context(), a, func(r rollout.Rollout) (rollout.Pinned, error) { return r.Pin(cmd.Context(), optional(args, 0)) })
			if err != nil {
				return err
			}
			return a.print(result, func() { a.printPinned(result) })
		},
	}
}

func (a *app) printPinned(result rollout.Pinned) {
	for _, t := range result.Tools {
		scores := ""
		if t.Score != nil {
			scores = fmt.Sprintf(", with a score of %.3f", *t.Score)
		}
		if len(t.Tags) > 0 {
			scores += " and those of " + count(len(t.Tags), "tag")
		}
		a.stdout.Line("Pinned %s%s.", term.Bold.Of(t.Name+" "+t.Version), scores)
	}
	for _, u := range result.Upstreams {
		a.stdout.Line("Pinned %s of the upstream %s.", count(len(u.Tools), "tool"), term.Bold.Of(u.Name))
	}
	if len(result.Tools)+len(result.Upstreams) == 0 {
		a.stdout.Line("There is nothing to pin.")
	}
	a.printAlarmChanges(nil, result.Cleared)
}
