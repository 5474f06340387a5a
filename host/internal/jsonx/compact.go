package jsonx

import (
	"bytes"
	"encoding/json"
)

// Compact returns raw on one line, for showing. Its keys keep their order, and what
// is not JSON comes back as it is.
func Compact(raw []byte) string {
	var out bytes.Buffer
	if json.Compact(&out, raw) != nil {
		return string(raw)
	}
	return out.String()
}
