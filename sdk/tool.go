package sdk

import (
	"encoding/json"
	"fmt"
)

// Tool serves f as the export "invoke". Call it once, from init.
//
// Arguments and result are converted by encoding/json. A call with no input
// gives f the zero value of A.
func Tool[A, R any](f func(A) (R, error)) { invoke.register(NewTool(f)) }

// NewTool returns the [Handler] that [Tool] would serve.
func NewTool[A, R any](f func(A) (R, error)) Handler {
	warm[A]()
	warm[R]()
	settle()
	return func(input []byte) ([]byte, error) {
		var args A
		if len(input) > 0 {
			if err := json.Unmarshal(input, &args); err != nil {
				return nil, fmt.Errorf("decode arguments: %w", err)
			}
		}
		result, err := f(args)
		if err != nil {
			return nil, err
		}
		return encode(&result)
	}
}
