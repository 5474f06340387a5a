package stock

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"

	extism "github.com/extism/go-sdk"

	"github.com/airlock/airlock/host/internal/confine"
)

const childVariable = "AIRLOCK_EXTISM_HOST"

func init() {
	if os.Getenv(childVariable) == "" {
		return
	}
	to := json.NewEncoder(os.Stdout)
	if err := serve(context.Background(), to); err != nil {
		_ = to.Encode(answer{Failure: Failure(fmt.Sprintf("%.1000v", err))}) // only a parent that has gone does not get it
	}
	os.Exit(0)
}

func serve(ctx context.Context, to *json.Encoder) error {
	if err := confine.Shed(); err != nil {
		return err
	}
	if err := confine.Raise("").Seal(); err != nil {
		return err
	}
	var job Job
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	const page = 64 << 10
	compiled, err := extism.NewCompiledPlugin(ctx, extism.Manifest{
		Wasm: []extism.Wasm{extism.WasmData{Data: job.Module}}, Config: job.Config,
		Memory: &extism.ManifestMemory{MaxPages: uint32(job.Memory / page), MaxHttpResponseBytes: -1, MaxVarBytes: -1}, // -1 is the default
	}, extism.PluginConfig{EnableWasi: true}, nil)
	if err != nil {
		return err
	}
	if err := to.Encode(answer{}); err != nil {
		return err
	}
	for _, input := range job.Inputs {
		output, err := call(ctx, compiled, job.Export, input)
		if err != nil {
			return err
		}
		if err := to.Encode(answer{Output: output}); err != nil {
			return err
		}
	}
	return nil
}

// call counts a status other than 0 as a failure, as Airlock does.
func call(ctx context.Context, compiled *extism.CompiledPlugin, export string, input []byte) ([]byte, error) {
	plugin, err := compiled.Instance(ctx, extism.PluginInstanceConfig{})
	if err != nil {
		return nil, err
	}
	defer plugin.Close(ctx)
	status, output, err := plugin.CallWithContext(ctx, export, input)
	if err == nil && status != 0 {
		err = fmt.Errorf("it ended with status %d", int32(status))
	}
	return output, err
}
