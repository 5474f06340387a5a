//nolint:unused // the host calls the exports
package main

import (
	"encoding/json"

	"github.com/airlock/airlock/plugins/critics"
	"github.com/airlock/airlock/scorers"
	"github.com/airlock/airlock/scorers/schema"
	"github.com/airlock/airlock/sdk"
)

var (
	claims     = sdk.NewScorer(scorers.Claims)
	factuality = sdk.NewScorer(scorers.Factuality)
	jsonSchema = sdk.NewScorer(scorers.JSONSchema)
	judge      = sdk.NewScorer(scorers.Judge)
	regex      = sdk.NewScorer(scorers.Regex)
	similarity = sdk.NewScorer(scorers.Similarity)
	validator  = sdk.NewScorer(scorers.Validator)
	model      = sdk.NewCritic(critics.Model)
	rules      = sdk.NewCritic(critics.Rules)
)

//go:wasmexport claims
func runClaims() int32 { return claims.Run() }

//go:wasmexport factuality
func runFactuality() int32 { return factuality.Run() }

//go:wasmexport json_schema
func runJSONSchema() int32 { return jsonSchema.Run() }

//go:wasmexport judge
func runJudge() int32 { return judge.Run() }

//go:wasmexport regex
func runRegex() int32 { return regex.Run() }

//go:wasmexport similarity
func runSimilarity() int32 { return similarity.Run() }

//go:wasmexport validator
func runValidator() int32 { return validator.Run() }

//go:wasmexport model
func runModel() int32 { return model.Run() }

//go:wasmexport rules
func runRules() int32 { return rules.Run() }

// init compiles the list of schemas in the config value "schemas". Any other
// schema works too, but is compiled in every call.
func init() {
	scorers.CheckSchema = schema.Check
	list, _ := sdk.Config("schemas")
	var schemas []json.RawMessage
	_ = json.Unmarshal([]byte(list), &schemas) // with no list there is nothing to prepare
	for _, s := range schemas {
		schema.Prepare(s)
	}
	warm(jsonSchema, `{"schema": {"type": "object", "required": ["z"], "properties": {"a": {"items": {"pattern": "^c", "minimum": 2}}}}}`)
}
