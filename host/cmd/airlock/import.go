package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/textfile"
)

func (a *app) importCommand() *cobra.Command {
	var own bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Propose a version that another host exported",
		Long: `A key in trusted_keys must have signed it. Nothing is built or granted, and it goes
live only once a person approves it. If the tool has a corpus here, the gate judges it.`,
		Example: "  airlock import address-v7.airlock",
		Args:    takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := a.find(args[0])
			done, err := operate(cmd.Context(), a, func(r rollout.Rollout) (rollout.Imported, error) {
				file, err := readExport(path)
				if err != nil {
					return rollout.Imported{}, err
				}
				done, err := r.Import(cmd.Context(), file, own)
				if err != nil {
					err = fmt.Errorf("cannot import %s: %w", path, err)
				}
				return done, err
			})
			if err != nil {
				return err
			}
			return a.report(done, done.Failed, func() { a.printImport(done) })
		},
	}
	cmd.Flags().BoolVar(&own, "own", false, "take an operator's code as your own, which leaves its worker once it is live")
	return cmd
}

func readExport(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, rollout.MaxExport+1))
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	} else if len(data) > rollout.MaxExport {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for an export", path, rollout.MaxExport>>20)
	}
	return data, nil
}

func (a *app) printImport(done rollout.Imported) {
	if done.Already {
		a.stdout.Line("This project has it already, so nothing was added.")
	} else {
		a.stdout.Line("Imported %s of another project, signed by key %s.", done.Papers.ID, done.Papers.Signer)
	}
	a.printVerdict(done.Outcome)
	a.printWarnings(done.Warnings)
	a.printNext(append([]step{a.step("see the diff, and the evidence from there and here", "show", done.ID)}, a.stepsFrom(done.Outcome)...)...)
}
