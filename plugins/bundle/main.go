// Command bundle is the one module that holds every built-in scorer, each
// under its own export name. After a change here, in scorers or in sdk, run
//
//	go generate ./host/internal/builtin
//
//nolint:unused // the host calls the exports
package main

import (
	"github.com/airlock/airlock/scorers"
	"github.com/airlock/airlock/sdk"
)

var (
	exact       = sdk.NewScorer(scorers.Exact)
	fields      = sdk.NewScorer(scorers.Fields)
	jsonSchema  = sdk.NewScorer(scorers.JSONSchema)
	levenshtein = sdk.NewScorer(scorers.Levenshtein)
)

//go:wasmexport exact
func runExact() int32 { return exact.Run() }

//go:wasmexport fields
func runFields() int32 { return fields.Run() }

//go:wasmexport json_schema
func runJSONSchema() int32 { return jsonSchema.Run() }

//go:wasmexport levenshtein
func runLevenshtein() int32 { return levenshtein.Run() }

// init runs each scorer once, so that what they and their libraries set up on
// first use is in the host's snapshot.
func init() {
	const pair = `"output": {"a": ["b", 1.5]}, "expected": {"a": ["c", null, true]}`
	const schema = `{"type": "object", "required": ["z"], "properties": {"a": {"items": {"pattern": "^c", "minimum": 2}}}}`
	for _, h := range []sdk.Handler{exact, fields, levenshtein} {
		mustRun(h, `{`+pair+`, "config": {}}`)
	}
	mustRun(jsonSchema, `{`+pair+`, "config": {"schema": `+schema+`}}`)
}

func mustRun(h sdk.Handler, input string) {
	if _, err := h([]byte(input)); err != nil {
		panic(err)
	}
}

func main() {}
