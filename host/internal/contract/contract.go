// Package contract holds what a tool promises its callers, and says how two such promises differ.
package contract

import "encoding/json"

// Contract is a tool's description and JSON Schemas. A schema that is left out accepts any value.
type Contract struct {
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"input_schema,omitempty"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
}
