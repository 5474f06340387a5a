package sdk

import "encoding/json"

// settle does before the host's snapshot what every call would otherwise
// repeat: it fills encoding/json's pools, and its caches for the types that
// an `any` usually holds.
func settle() {
	var v any
	_ = json.Unmarshal([]byte(`{"a":[1,"b",true,null]}`), &v)
	_, _ = encode([]any{v, 0, []string{}, map[string]string{}})
}
