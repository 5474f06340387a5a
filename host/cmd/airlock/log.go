package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) logCommand() *cobra.Command {
	var verify bool
	var head string
	cmd := &cobra.Command{
		Use:   "log [TOOL]",
		Short: "List who moved each version, when and why",
		Long: `Each entry's hash covers all before it. Whoever can write to .airlock can rewrite
the whole chain, so keep the head that --verify prints, and give it to --head.`,
		Example: `  airlock log slug
  airlock log --verify`,
		Args: takes("[TOOL]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !verify && cmd.Flag("head").Changed:
				return usagef("--head needs --verify")
			case !verify:
				return a.log(cmd.Context(), optional(args, 0))
			}
			if err := notEmpty(cmd, "head"); err != nil {
				return err
			}
			return a.verify(cmd.Context(), optional(args, 0), head)
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "check the whole log, and the store against it")
	cmd.Flags().StringVar(&head, "head", "", "with --verify, require that the log still holds `HASH`")
	return cmd
}

func (a *app) log(ctx context.Context, tool string) error {
	log, err := operate(ctx, a, func(r rollout.Rollout) (rollout.Log, error) { return r.Log(ctx, tool) })
	if err != nil {
		return err
	}
	return a.print(log, func() {
		if len(log.Entries) == 0 {
			a.stdout.Line("The log is empty: it starts with a tool's first use.")
		}
		a.printEntries(log.Entries)
	})
}

func (a *app) printEntries(entries []store.Entry) {
	table := term.Table{Header: []string{"TIME", "WHO", "VERSION", "ACTION", "STATE", "WHY"}}
	for _, e := range entries {
		table.Add(localTime(e.Time), e.Actor, e.Tool+" "+e.Version, e.Action, styledState(e.To), term.Clip(e.Reason, maxNote))
	}
	a.stdout.Table(table)
}

// verify checks the entries about all tools, whichever is named, since they are one chain.
func (a *app) verify(ctx context.Context, tool, head string) error {
	v, err := operate(ctx, a, func(r rollout.Rollout) (store.Verification, error) {
		if tool != "" {
			if _, err := r.Log(ctx, tool); err != nil {
				return store.Verification{}, err
			}
		}
		return r.Verify(ctx, head)
	})
	if err != nil {
		return err
	}
	return a.report(v, !v.OK, func() { a.printVerification(v) })
}

func (a *app) printVerification(v store.Verification) {
	if v.OK {
		a.stdout.Line("The log is %s, and the store agrees with it.", term.Green.Of("intact"))
		a.stdout.Line("  entries  %d\n  head     %s", v.Entries, v.Head)
		return
	}
	a.stdout.Line("The log %s.", term.Red.Of("does not verify"))
	for _, problem := range v.Problems {
		a.stdout.Block(term.Dim.Of("  - "), problem)
	}
	a.stdout.Line("\nFind out what changed .airlock, and restore it from a backup.")
}
