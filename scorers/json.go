package scorers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// CheckSchema says what is wrong with a JSON value. A module that links package
// schema sets it to schema.Check; one that does not loads in half the time.
var CheckSchema = func(_, _ json.RawMessage) (problems []string, total int, err error) {
	return nil, 0, errors.New("this module was built without JSON Schema")
}

// SchemaConfig is the config of [IsJSON], [ContainsJSON] and [JSONSchema].
type SchemaConfig struct {
	Schema json.RawMessage `json:"schema"`
}

// check passes any value if there is no schema.
func (c SchemaConfig) check(raw []byte) (sdk.Score, error) {
	if c.Schema == nil {
		return pass()
	}
	if tooManyValues(raw, nil) {
		return failTooManyValues()
	}
	problems, total, err := CheckSchema(c.Schema, raw)
	if err != nil {
		return sdk.Score{}, fmt.Errorf("config.schema: %w", err)
	}
	if total > 0 {
		return fail(summarise(problems, total))
	}
	return pass()
}

// JSONSchema scores 1 if the output fits the config's schema, else 0.
func JSONSchema(c Case[SchemaConfig]) (sdk.Score, error) {
	if c.Config.Schema == nil {
		return sdk.Score{}, errors.New("config.schema: missing: set it, or give the tool an output_schema")
	}
	return c.Config.check(c.Output)
}

// IsJSON scores 1 if the output is JSON. A tool's other output arrives as a
// string, so a string counts only if its text is JSON.
func IsJSON(c Case[SchemaConfig]) (sdk.Score, error) {
	raw := c.Output
	if text, ok := value.String(raw); ok {
		if raw = []byte(text); !value.Valid(raw) {
			return fail("not JSON: " + quote(text))
		}
	}
	return c.Config.check(raw)
}

// ContainsJSON scores 1 if the output is an object or a list, or is text that holds one.
func ContainsJSON(c Case[SchemaConfig]) (sdk.Score, error) {
	text, isText := value.String(c.Output)
	if !isText && bytes.ContainsAny(c.Output, "{[") {
		return c.Config.check(c.Output)
	}
	if tooLong(c.Output) {
		return failTooLong()
	}
	s, err := fail("no JSON object or list in " + quote(value.Text(c.Output)))
	tried := 0
	for raw, complete := range embedded(text) {
		if tried++; !complete || tried > maxEmbedded {
			return failOverLimit("the text has too many brackets to search")
		}
		if s, err = c.Config.check(raw); err != nil || s.Score == 1 {
			break
		}
	}
	return s, err
}

// Bounds on the search for JSON in text, which starts again at every bracket.
const (
	maxEmbedded = 100     // values checked against a schema
	maxScanned  = 2 << 20 // bytes, over all attempts
	attemptCost = 256     // bytes that an attempt counts for, at least
)

// embedded yields the outermost objects and lists in text, without those that
// prose has by chance. If it gives up, it yields false.
func embedded(text string) iter.Seq2[json.RawMessage, bool] {
	return func(yield func(json.RawMessage, bool) bool) {
		for scanned := 0; ; {
			start := strings.IndexAny(text, "{[")
			if start < 0 {
				return
			}
			if scanned > maxScanned {
				yield(nil, false)
				return
			}
			var raw json.RawMessage
			rest := strings.NewReader(text[start:])
			err := json.NewDecoder(rest).Decode(&raw)
			scanned += max(attemptCost, int(rest.Size())-rest.Len())
			if err == nil && value.Valid(raw) && !byChance(raw) && !yield(raw, true) {
				return
			}
			text = text[start+max(1, len(raw)):]
		}
	}
}

// byChance is true of {}, of the check box [ ], and of the footnote [1].
func byChance(raw []byte) bool { return len(bytes.Trim(raw[1:len(raw)-1], " \t\r\n0123456789")) == 0 }
