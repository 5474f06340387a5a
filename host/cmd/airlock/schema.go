package main

import (
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/config"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of airlock.yaml, for editors",
		Long: `With it an editor completes keys, explains them and marks mistakes. "airlock init"
writes it beside airlock.yaml; write it again after an upgrade. For a project that
began otherwise, make this the first line of airlock.yaml:

  # yaml-language-server: $schema=./` + config.SchemaFileName,
		Example: "  airlock schema > " + config.SchemaFileName,
		Args:    takes(),
		RunE: func(*cobra.Command, []string) error {
			schema, err := config.FileSchema()
			if err == nil {
				a.stdout.Raw(string(schema)) // with --json too
			}
			return err
		},
	}
}
