package conformance

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"

	"github.com/airlock/airlock/host"
)

// ending is what came of a call, in terms that Airlock and the stock Extism
// host share.
type ending struct {
	output string
	err    error
	log    []string // "level text", and then standard output and error
	fuel   int64    // none on the stock host
}

// caller calls an export of a loaded module, on an instance that is as new.
type caller func(export, input string) ending

func (m mode) caller(t *testing.T, module []byte, spec host.Spec, opts *host.CallOptions) caller {
	t.Helper()
	p := m.load(t, module, spec)
	return func(export, input string) ending {
		result, err := p.Call(t.Context(), export, []byte(input), opts)
		e := ending{output: string(result.Output), err: err, fuel: result.Fuel}
		for _, event := range result.Trace {
			if event.Kind == "log" {
				e.note(event.Op, event.Detail)
			}
		}
		return e
	}
}

func (e *ending) note(level, text string) { e.log = append(e.log, strings.TrimSpace(level+" "+text)) }

// failure is "code: message", or "" if the call succeeded.
func (e ending) failure() string {
	if failure, ok := errors.AsType[*host.Error](e.err); ok {
		return string(failure.Code) + ": " + failure.Message
	}
	return string(codeOf(e.err))
}

// stockCaller loads a module on extism/go-sdk, with what the spec grants.
func stockCaller(t *testing.T, module []byte, spec host.Spec) caller {
	t.Helper()
	var funcs []extism.HostFunction
	for _, f := range spec.Grants.Funcs {
		funcs = append(funcs, stockFunc(t, f))
	}
	config := extism.PluginConfig{EnableWasi: true, EnableHttpResponseHeaders: true}
	compiled, err := extism.NewCompiledPlugin(t.Context(), stockManifest(module, spec), config, funcs)
	if err != nil {
		t.Fatalf("loading on the stock host: %v", err)
	}
	t.Cleanup(func() { compiled.Close(context.Background()) })
	state := cmp.Or(spec.Grants.State, host.NewMemoryState())
	return func(export, input string) ending { return stockCall(t.Context(), compiled, state, export, input) }
}

func stockManifest(module []byte, spec host.Spec) extism.Manifest {
	m := extism.Manifest{
		Wasm: []extism.Wasm{extism.WasmData{Data: module}}, Config: spec.Config,
		AllowedPaths: map[string]string{}, Timeout: uint64(spec.Limits.Timeout.Milliseconds()),
	}
	for guest, dir := range spec.Grants.Read {
		m.AllowedPaths["ro:"+dir] = guest
	}
	for guest, dir := range spec.Grants.Write {
		m.AllowedPaths[dir] = guest
	}
	for _, address := range spec.Grants.HTTP {
		m.AllowedHosts = append(m.AllowedHosts, (&url.URL{Host: address}).Hostname())
	}
	return m
}

// stockCall gives the instance the streams, arguments, clocks and randomness
// that Airlock does. It counts a status other than 0 as a failure.
func stockCall(ctx context.Context, compiled *extism.CompiledPlugin, state host.State, export, input string) (e ending) {
	var stdout, stderr strings.Builder
	p, err := compiled.Instance(ctx, extism.PluginInstanceConfig{ModuleConfig: wazero.NewModuleConfig().
		WithStdin(strings.NewReader(input)).WithStdout(&stdout).WithStderr(&stderr).WithArgs("plugin").
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)})
	if err != nil {
		return ending{err: err}
	}
	defer p.Close(ctx)
	vars, err := state.Load(ctx)
	if err != nil {
		return ending{err: err}
	}
	maps.Copy(p.Var, vars)
	defer captureLog(p, &e)()

	status, output, err := p.CallWithContext(ctx, export, []byte(input))
	switch {
	case err != nil:
		e.err = err
	case status != 0:
		e.err = fmt.Errorf("status %d", int32(status))
	default:
		e.output, e.err = string(output), state.Save(ctx, p.Var)
	}
	if stdout.Len() > 0 {
		e.note("stdout", stdout.String())
	}
	if stderr.Len() > 0 {
		e.note("stderr", stderr.String())
	}
	return e
}

// captureLog collects a plugin's lines, without the host's own. The level is
// global, so tests that use the stock host cannot run in parallel.
func captureLog(p *extism.Plugin, e *ending) (stop func()) {
	p.SetLogger(func(level extism.LogLevel, line string) {
		if !strings.HasPrefix(line, "Calling ") && !strings.HasPrefix(line, "Initializ") {
			e.note(strings.ToLower(level.String()), line)
		}
	})
	extism.SetLogLevel(extism.LogLevelTrace)
	return func() { extism.SetLogLevel(extism.LogLevelOff) }
}

// stockFunc adapts the signatures that these tests use. A panic fails the call.
func stockFunc(t *testing.T, f host.Func) extism.HostFunction {
	var params, results int
	var do extism.HostFunctionStackCallback
	switch fn := f.Do.(type) {
	case func(context.Context, int64, int64) (int64, error):
		params, results, do = 2, 1, func(ctx context.Context, _ *extism.CurrentPlugin, s []uint64) {
			s[0] = uint64(orPanic(fn(ctx, int64(s[0]), int64(s[1]))))
		}
	case func(context.Context, string) (string, error):
		params, results, do = 1, 1, func(ctx context.Context, p *extism.CurrentPlugin, s []uint64) {
			s[0] = orPanic(p.WriteString(orPanic(fn(ctx, orPanic(p.ReadString(s[0]))))))
		}
	case func(context.Context, int64, int64, int64) error:
		params, do = 3, func(ctx context.Context, _ *extism.CurrentPlugin, s []uint64) {
			orPanic(0, fn(ctx, int64(s[0]), int64(s[1]), int64(s[2])))
		}
	case func(context.Context, int64, string, string) error:
		params, do = 3, func(ctx context.Context, p *extism.CurrentPlugin, s []uint64) {
			orPanic(0, fn(ctx, int64(s[0]), orPanic(p.ReadString(s[1])), orPanic(p.ReadString(s[2]))))
		}
	default:
		t.Fatalf("stockFunc needs a case for %T", fn)
	}
	i64s := []extism.ValueType{extism.ValueTypeI64, extism.ValueTypeI64, extism.ValueTypeI64}
	adapted := extism.NewHostFunctionWithStack(f.Name, do, i64s[:params], i64s[:results])
	adapted.SetNamespace(cmp.Or(f.Module, "extism:host/user"))
	return adapted
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
