package verify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/script"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/verify/stock"
	"github.com/airlock/airlock/host/internal/wasm"
)

const ownImports = "airlock:host/v1"

// extism repeats samples on Extism's own host, with no grants.
func (v *verifier) extism(ctx context.Context) Check {
	if c, settled := v.portable(); settled {
		return c
	}
	alone := slices.DeleteFunc(slices.Clone(v.answered), func(r reply) bool { return slices.ContainsFunc(r.Trace, reachesOut) })
	switch {
	case len(v.answered) == 0:
		return unanswered
	case len(alone) == 0:
		return Skip.because("every sample uses a capability, and Extism's host is granted none")
	}
	alone = spread(alone, 5)
	job := stock.Job{
		Module: v.Module, Export: v.Export, Config: v.Spec.Config,
		Timeout: cmp.Or(v.Spec.Limits.Timeout, abi.DefaultTimeout), Memory: cmp.Or(v.Spec.Limits.Memory, abi.DefaultMemory),
	}
	for _, r := range alone {
		job.Inputs = append(job.Inputs, v.request(r.sample))
	}
	outputs, err := stock.Run(ctx, job)
	if failure, ok := errors.AsType[stock.Failure](err); ok {
		return Fail.because("on %s, Extism's host fails: %s", alone[min(len(outputs), len(alone)-1)].name, brief(string(failure))).so(portAdvice)
	} else if err != nil {
		v.err = cmp.Or(v.err, ctx.Err())
		return Skip.because("Extism's host could not be run: %v", err)
	}
	return v.compare(ctx, alone, outputs)
}

const portAdvice = `If it is to run elsewhere, rely on nothing under "Differences from Extism's host" in docs/abi.md. If not, --skip this check.`

func reachesOut(e host.Event) bool { return e.Kind != "log" && e.Kind != "step" }

// portable gives the verdict on a module that is plainly not made for Extism's host.
func (v *verifier) portable() (c Check, settled bool) {
	if _, sections := script.Split(v.Module); len(sections) > 0 {
		return Skip.because("a module built from JavaScript runs on Airlock only"), true
	}
	if v.Inner != "" {
		return Skip.because("a hyper-mcp plugin is made for hyper-mcp's host"), true
	}
	if v.Export == "_start" {
		return Skip.because("it is a WASI command, and Extism's host gives one no standard input"), true
	}
	if m, err := wasm.Parse(v.Module); err == nil {
		if i := slices.IndexFunc(m.Imports, func(i wasm.Import) bool { return i.Module == ownImports }); i >= 0 {
			return Warn.because("it imports %s from %s, which only Airlock has", m.Imports[i].Name, ownImports).
				so("To run on other hosts, use no steps, models or other tools."), true
		}
	}
	return c, false
}

func (v *verifier) compare(ctx context.Context, here []reply, there [][]byte) Check {
	for i, r := range here {
		if bytes.Equal(r.Output, there[i]) {
			continue
		}
		if slices.ContainsFunc(otherSeeds, func(seed uint64) bool { return !v.callSeeded(ctx, r.sample, seed).same(r) }) {
			return Skip.because("it runs on Extism's host, but its answers vary, and so cannot be compared")
		}
		return Fail.because("on %s, here and on Extism's host, %s", r.name, differ(r, reply{Result: host.Result{Output: there[i]}})).so(portAdvice)
	}
	return Pass.because("extism/go-sdk gives the same answer to %s", term.Count(len(here), "sample"))
}
