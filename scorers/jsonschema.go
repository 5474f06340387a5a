package scorers

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/airlock/airlock/sdk"
)

// SchemaConfig is the config of [JSONSchema].
type SchemaConfig struct {
	Schema json.RawMessage `json:"schema"`
}

// maxDigits bounds the length and exponent of a number, because the validator
// does exact arithmetic on it.
const maxDigits = 1000

// JSONSchema scores 1 if the output fits the config's schema, else 0.
func JSONSchema(c sdk.Case[json.RawMessage, SchemaConfig]) (sdk.Score, error) {
	schema, err := compileSchema(c.Config.Schema)
	if err != nil {
		return sdk.Score{}, fmt.Errorf("config.schema: %w", err)
	}
	output, err := decode(c.Output)
	if err != nil {
		return sdk.Score{}, fmt.Errorf("decode output: %w", err)
	}
	if hasHugeNumber(output) {
		return sdk.Score{Pass: new(false), Reason: fmt.Sprintf("a number is over the limit of %d digits", maxDigits)}, nil
	}
	err = schema.Validate(output)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		problems := violations(nil, invalid)
		slices.Sort(problems)
		return sdk.Score{Pass: new(false), Reason: summarise(problems, len(problems))}, nil
	}
	if err != nil {
		return sdk.Score{}, err
	}
	return sdk.Score{Score: 1, Pass: new(true)}, nil
}

func compileSchema(raw json.RawMessage) (*jsonschema.Schema, error) {
	if len(raw) == 0 {
		return nil, errors.New("missing: set it, or give the tool an output_schema")
	}
	doc, err := decode(raw)
	if err != nil {
		return nil, err
	}
	const url = "airlock:///schema" // with a path, so that a relative $ref is another address
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(nil) // a $ref opens no file or address
	if err := compiler.AddResource(url, doc); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

// violations appends the innermost causes of e.
func violations(list []string, e *jsonschema.ValidationError) []string {
	if len(e.Causes) == 0 {
		return append(list, clip(e.Error()))
	}
	for _, cause := range e.Causes {
		list = violations(list, cause)
	}
	return list
}

func hasHugeNumber(v any) bool {
	if n, ok := v.(json.Number); ok {
		_, exponent, _ := strings.Cut(strings.ToLower(string(n)), "e")
		power, _ := strconv.Atoi(exponent) // 0 if there is none, and the nearest int on overflow
		return len(n) > maxDigits || power > maxDigits || power < -maxDigits
	}
	for _, child := range children(v) {
		if hasHugeNumber(child) {
			return true
		}
	}
	return false
}
