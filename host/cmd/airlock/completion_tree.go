package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCompleters tells Tab what each argument and flag of a command takes, and those of
// the commands beneath it.
func (a *app) addCompleters(root *cobra.Command) { a.completers().addTo(root) }

// completers are found by the placeholder that help shows for a value, such as TOOL, or
// by a flag, such as --engine. A key that starts with a command, such as "approve ID",
// comes first. What has none completes to nothing.
type completers map[string]cobra.CompletionFunc

func (c completers) addTo(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = c.ofArguments
	}
	for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if placeholder, _ := pflag.UnquoteUsage(flag); flag.NoOptDefVal == "" {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, c.find(cmd, "--"+flag.Name, placeholder)) // one that it has stays
			}
		})
	}
	for _, sub := range cmd.Commands() {
		c.addTo(sub)
	}
}

func (c completers) find(cmd *cobra.Command, names ...string) cobra.CompletionFunc {
	command := strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
	for _, name := range names {
		for _, key := range []string{command + " " + name, name} {
			if complete, ok := c[key]; ok {
				return complete
			}
		}
	}
	return cobra.NoFileCompletions
}

func (c completers) ofArguments(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	name := optional(placeholders(cmd), len(args))
	if name != "" && name == strings.ToLower(name) {
		return choices(strings.Split(name, "|")...)(cmd, args, typed)
	}
	return c.find(cmd, name)(cmd, args, typed)
}

// placeholders lists the arguments in a command's usage line, up to its first flag. One
// in lower case, such as "bash|zsh", is the very words that may stand there.
func placeholders(cmd *cobra.Command) []string {
	words := strings.Fields(strings.NewReplacer("[flags]", "", "[", "", "]", "", "...", "").Replace(cmd.Use))[1:]
	if end := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' || word == "|" }); end >= 0 {
		return words[:end]
	}
	return words
}

func choices[T ~string](words ...T) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
		for _, word := range words {
			if strings.HasPrefix(string(word), typed) {
				found = append(found, string(word))
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}
