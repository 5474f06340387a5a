package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/textfile"
)

type runFlags struct {
	export           string
	input, inputFile string
	config           []string
	timeout          time.Duration
	memory, output   string
	fuel             int64
	engine           string
}

func (f *runFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.export, "export", "", "call `NAME` (default: invoke, the only export, or _start)")
	flags.StringVar(&f.input, "input", "", "give the plugin `TEXT` as its input")
	flags.StringVar(&f.inputFile, "input-file", "", "read the input from `FILE`; - is standard input")
	flags.StringArrayVar(&f.config, "config", nil, "let the plugin read `KEY=VALUE`; may be repeated")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Second, "stop the call after `DURATION`")
	flags.StringVar(&f.memory, "memory", "256MiB", "limit memory to `SIZE`")
	flags.StringVar(&f.output, "max-output", "4MiB", "limit the output to `SIZE`")
	flags.Int64Var(&f.fuel, "fuel", 0, "stop the call after about `N` instructions")
	flags.StringVar(&f.engine, "engine", "wazero", "run on `ENGINE`")
}

// spec is all that the flags let the plugin do.
func (f *runFlags) spec(cmd *cobra.Command, name string) (spec *host.Spec, err error) {
	if f.engine != "wazero" {
		return nil, usagef("--engine: there is no engine %.60q in this release: use wazero", f.engine)
	}
	spec = &host.Spec{Name: name}
	if spec.Limits, err = f.limits(cmd); err != nil {
		return nil, err
	}
	spec.Config, err = keyValues(f.config)
	return spec, err
}

// limits refuses zero, which could be taken for "no limit".
func (f *runFlags) limits(cmd *cobra.Command) (l host.Limits, err error) {
	if l.Timeout = f.timeout; l.Timeout <= 0 {
		return l, usagef("--timeout must be longer than zero")
	}
	if l.Fuel = f.fuel; l.Fuel <= 0 && cmd.Flag("fuel").Changed {
		return l, usagef("--fuel must be at least 1: leave it out for no cap")
	}
	if l.Memory, err = config.ParseSize(f.memory); err != nil {
		return l, usagef("--memory: %w", err)
	}
	if l.Output, err = config.ParseSize(f.output); err != nil {
		return l, usagef("--max-output: %w", err)
	}
	return l, nil
}

func keyValues(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, usagef("--config: %.60q is not KEY=VALUE", pair)
		}
		values[key] = value
	}
	return values, nil
}

func (a *app) readInput(cmd *cobra.Command, f runFlags) ([]byte, error) {
	if !cmd.Flag("input-file").Changed {
		return []byte(f.input), nil
	}
	if cmd.Flag("input").Changed {
		return nil, usagef("give --input or --input-file, not both")
	}
	if err := notEmpty(cmd, "input-file"); err != nil {
		return nil, err
	}
	return work(cmd.Context(), a, func(*term.Progress) ([]byte, error) { return a.readInputFile(f.inputFile) })
}

func (a *app) readInputFile(name string) ([]byte, error) {
	r := a.stdin
	if name == "-" {
		name = "standard input"
	} else {
		name = a.find(name)
		file, err := os.Open(name)
		if err != nil {
			return nil, textfile.Unreadable(name, err)
		}
		defer file.Close()
		r = file
	}
	input, err := io.ReadAll(io.LimitReader(r, host.MaxInput+1))
	if err != nil {
		return nil, textfile.Unreadable(name, err)
	}
	if len(input) > host.MaxInput {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for an input", name, host.MaxInput>>20)
	}
	return plainJSON(input), nil
}

// plainJSON turns JSON that was saved with a byte order mark or as UTF-16 into
// UTF-8. Any other input keeps its bytes, since a plugin may take any.
func plainJSON(input []byte) []byte {
	if json.Valid(input) {
		return input
	}
	if text, err := textfile.Read("input", bytes.NewReader(input), host.MaxInput>>20); err == nil && json.Valid(text) {
		return text
	}
	return input
}
