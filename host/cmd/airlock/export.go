package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/pack"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/textfile"
)

type exportResult struct {
	ID     string `json:"id"`
	Tool   string `json:"tool"`
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	Digest string `json:"digest"`
	KeyID  string `json:"key_id"`
}

func (a *app) exportCommand() *cobra.Command {
	var output, keyPath string
	var force bool
	cmd := &cobra.Command{
		Use:   "export ID",
		Short: "Write a version and its evidence to a signed file, for another host",
		Long: `The file has the source, module, contract, figures and history, but no case, call or
secret. The key's password comes from $` + passwordVariable + `, or else from the terminal.`,
		Example: "  airlock export v7 -o address-v7.airlock --key ~/keys/staging.key",
		Args:    takes("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := notEmpty(cmd, "key"); err != nil {
				return err
			} else if output == "" {
				return usagef("export needs -o FILE")
			}
			dir, err := a.storeDir()
			if err := cmp.Or(err, checkOutput(a.inDir(output), dir, force)); err != nil {
				return err
			}
			done, err := a.export(cmd.Context(), args[0], a.inDir(output), a.find(keyPath))
			if err != nil {
				return err
			}
			return a.print(done, func() {
				a.stdout.Line("Wrote %s %s to %s (%s), signed by key %s.", done.Tool, done.ID, done.Path, size(done.Bytes), done.KeyID)
				a.stdout.Line("On a host that has that key in trusted_keys, airlock import proposes it.")
			})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`")
	cmd.Flags().StringVar(&keyPath, "key", defaultKeyName+secretKeyExt, "sign with the secret key in `FILE`")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}

func (a *app) export(ctx context.Context, id, path, keyPath string) (exportResult, error) {
	key, err := a.secretKey(ctx, keyPath)
	if err != nil {
		return exportResult{}, err
	}
	return operate(ctx, a, func(r rollout.Rollout) (exportResult, error) {
		file, papers, err := r.Export(ctx, id, key)
		if err != nil {
			return exportResult{}, err
		}
		return exportResult{papers.ID, papers.Tool, path, int64(len(file)), pack.Digest(file), pack.KeyID(key.ID())}, textfile.WriteFile(path, file)
	})
}
