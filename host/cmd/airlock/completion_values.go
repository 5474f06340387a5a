package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/access"
	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/scaffold"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/verify"
)

func (a *app) completers() completers {
	files := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	anyVersion := a.versionsIn()
	return completers{
		"FILE": files, "PATH": files, "PLUGIN": files, "DIR": folders, "DIR:GUEST": folders,

		"TOOL":          offer(a.toolNames),
		"--allow-tool":  offer(a.toolNames),
		"--allow-model": offer(a.modelNames),
		"--model":       offer(a.modelNames),
		"--rubric":      offer(a.rubricNames),

		"show ID":         offer(anyVersion),
		"replay ID":       offer(anyVersion),
		"export ID":       offer(anyVersion),
		"log --version":   offer(anyVersion),
		"approve ID":      a.approvable,
		"reject ID":       offer(a.versionsIn(gate.Evaluating, gate.Unproven, gate.Shadow, gate.Review, gate.Canary)),
		"rollback --to":   offer(a.versionsIn(gate.Retired)),
		"rollback --from": offer(a.versionsIn(gate.Live)),
		"eval --against": offer(func(cmd *cobra.Command, args []string) []hint {
			return append(anyVersion(cmd, args), hint{name: "live"})
		}),
		"token revoke ID|NAME": offer(a.tokenNames),

		"--engine":           choices(host.Wazero, host.Wasmtime),
		"--goal":             choices(config.GoalScore, config.GoalSpeed),
		"--isolation":        choices(host.Process, host.Inline),
		"--kind":             choices(verify.Kinds...),
		"--lang":             choices(scaffold.Go, scaffold.TypeScript),
		"--log-format":       choices("text", "json"),
		"--log-level":        choices("debug", "info", "warn", "error"),
		"--origin":           choices(store.Origins...),
		"--role":             choices(access.Caller, access.Proposer, access.Reviewer),
		"--scorer":           scorerNames,
		"--split":            choices("all", "dev", "hidden"),
		"log --format":       choices("jsonl", "csv"),
		"rollback --restore": choices("state", "folders", "state,folders"),
		"verify --skip":      choices(verify.Skippable()...),
	}
}

// approvable follows the flags that have been typed, which widen what approve takes.
func (a *app) approvable(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	states := []gate.State{gate.Review}
	if cmd.Flag("override").Changed {
		states = []gate.State{gate.Unproven, gate.Rejected}
	}
	if cmd.Flag("now").Changed {
		states = []gate.State{gate.Evaluating, gate.Rejected, gate.Unproven, gate.Shadow, gate.Review, gate.Canary, gate.Retired}
	}
	return offer(a.versionsIn(states...))(cmd, args, typed)
}

// scorerNames leaves the shell to complete a path if no built-in fits.
func scorerNames(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	for _, info := range builtin.Scorers() {
		names = append(names, info.Name)
	}
	found, _ := choices(names...)(cmd, args, typed)
	return found, cobra.ShellCompDirectiveDefault
}

// toolNames includes those of the store, which may have left airlock.yaml, and are
// there while that has a mistake.
func (a *app) toolNames(cmd *cobra.Command, _ []string) []hint {
	names := a.peekConfig().Names()
	for _, v := range a.peekVersions(cmd.Context(), "") {
		names = append(names, v.Tool)
	}
	return hints(slices.Values(names))
}

func (a *app) modelNames(*cobra.Command, []string) []hint {
	return hints(maps.Keys(a.peekConfig().Models))
}

func (a *app) rubricNames(*cobra.Command, []string) []hint {
	p := a.peekConfig()
	return append(hints(maps.Keys(p.Rubrics)), hints(maps.Keys(p.Tools))...)
}

// versionsIn lists the versions in these states, or in any, newest first. A command's
// first argument, once it is typed, is the tool that they must be of.
func (a *app) versionsIn(states ...gate.State) lister {
	return func(cmd *cobra.Command, args []string) (found []hint) {
		for _, v := range slices.Backward(a.peekVersions(cmd.Context(), optional(args, 0))) {
			if len(states) == 0 || slices.Contains(states, v.State) {
				found = append(found, hint{v.ID, v.Tool + ", " + string(v.State)})
			}
		}
		return found
	}
}

func (a *app) tokenNames(cmd *cobra.Command, _ []string) (found []hint) {
	for _, t := range peekStore(cmd.Context(), a, (*store.Tx).Tokens) {
		if !t.Revoked {
			found = append(found, hint{t.ID, t.Name + ", " + t.Role})
		}
	}
	return found
}
