package main

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/textfile"
)

// shells write a script that asks "airlock __complete" at each Tab.
var shells = map[string]func(root *cobra.Command, to io.Writer) error{
	"bash":       func(root *cobra.Command, to io.Writer) error { return root.GenBashCompletionV2(to, true) },
	"zsh":        (*cobra.Command).GenZshCompletion,
	"fish":       func(root *cobra.Command, to io.Writer) error { return root.GenFishCompletion(to, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
}

type completionResult struct {
	Shell  string `json:"shell"`
	Script string `json:"script"`
}

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that makes Tab complete in a shell",
		Long: `It completes commands, flags and their values, tools, and the versions that a
command can act on. Put one of the lines below in the shell's start-up file.
Bash also needs the package bash-completion, and zsh needs compinit first.`,
		Example: `  source <(airlock completion bash)
  source <(airlock completion zsh)
  airlock completion fish | source
  airlock completion powershell | Out-String | Invoke-Expression`,
		Args: takes("a shell: bash, zsh, fish or powershell"),
		RunE: func(cmd *cobra.Command, args []string) error {
			shell := strings.ToLower(args[0])
			write, ok := shells[shell]
			if !ok {
				return usagef("there is no script for %.60q %s", args[0], textfile.Hint(shell, slices.Sorted(maps.Keys(shells))))
			}
			var script strings.Builder
			if err := write(cmd.Root(), &script); err != nil {
				return err
			}
			return a.print(completionResult{shell, script.String()}, func() { a.stdout.Raw(script.String()) })
		},
	}
}
