// Command bundle holds every built-in scorer and critic, each under its own
// export name. It is built twice: whole, and without full.go, which makes the
// lean module. After a change here, in scorers, plugins/critics or sdk, run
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
	bleu         = sdk.NewScorer(scorers.BLEU)
	ceiling      = sdk.NewScorer(scorers.Ceiling)
	citations    = sdk.NewScorer(scorers.Citations)
	contains     = sdk.NewScorer(scorers.Contains)
	containsJSON = sdk.NewScorer(scorers.ContainsJSON)
	exact        = sdk.NewScorer(scorers.Exact)
	fields       = sdk.NewScorer(scorers.Fields)
	isJSON       = sdk.NewScorer(scorers.IsJSON)
	levenshtein  = sdk.NewScorer(scorers.Levenshtein)
	list         = sdk.NewScorer(scorers.List)
	number       = sdk.NewScorer(scorers.Number)
	rouge        = sdk.NewScorer(scorers.Rouge)
	startsWith   = sdk.NewScorer(scorers.StartsWith)
	steps        = sdk.NewScorer(scorers.Steps)
	tokenF1      = sdk.NewScorer(scorers.TokenF1)
	toolCalls    = sdk.NewScorer(scorers.ToolCalls)
	wordCount    = sdk.NewScorer(scorers.WordCount)
)

//go:wasmexport bleu
func runBLEU() int32 { return bleu.Run() }

//go:wasmexport ceiling
func runCeiling() int32 { return ceiling.Run() }

//go:wasmexport citations
func runCitations() int32 { return citations.Run() }

//go:wasmexport contains
func runContains() int32 { return contains.Run() }

//go:wasmexport contains_json
func runContainsJSON() int32 { return containsJSON.Run() }

//go:wasmexport exact
func runExact() int32 { return exact.Run() }

//go:wasmexport fields
func runFields() int32 { return fields.Run() }

//go:wasmexport is_json
func runIsJSON() int32 { return isJSON.Run() }

//go:wasmexport levenshtein
func runLevenshtein() int32 { return levenshtein.Run() }

//go:wasmexport list
func runList() int32 { return list.Run() }

//go:wasmexport number
func runNumber() int32 { return number.Run() }

//go:wasmexport rouge
func runRouge() int32 { return rouge.Run() }

//go:wasmexport starts_with
func runStartsWith() int32 { return startsWith.Run() }

//go:wasmexport steps
func runSteps() int32 { return steps.Run() }

//go:wasmexport token_f1
func runTokenF1() int32 { return tokenF1.Run() }

//go:wasmexport tool_calls
func runToolCalls() int32 { return toolCalls.Run() }

//go:wasmexport word_count
func runWordCount() int32 { return wordCount.Run() }

// init runs the commonest scorers once, so that what they and their libraries
// set up on first use is in the host's snapshot.
func init() {
	for _, h := range []sdk.Handler{exact, fields, isJSON, levenshtein} {
		warm(h, `{}`)
	}
}

func warm(h sdk.Handler, config string) {
	const pair = `"output": {"a": ["b", 1.5]}, "expected": {"a": ["c", null, true]}`
	if _, err := h([]byte(`{` + pair + `, "config": ` + config + `}`)); err != nil {
		panic(err)
	}
}

func main() {}
