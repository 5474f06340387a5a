package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestACostlySchemaIsStopped(t *testing.T) {
	doubling := `{"$ref":"#/$defs/0","$defs":{`
	for n := range 60 {
		doubling += fmt.Sprintf(`"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]},`, n, n+1)
	}
	nested := strings.Repeat("[", 100) + strings.Repeat("]", 100)
	for text, value := range map[string]string{
		doubling + `"60":{}}}`: `1`,
		`{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`:                                         nested,
		`{"$dynamicAnchor":"a","allOf":[{"items":{"$dynamicRef":"#a"}},{"contains":{"$dynamicRef":"#a"}}]}`: nested,
	} {
		s, err := Compile([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Validate([]byte(value)); !errors.Is(err, errTooCostly) {
			t.Errorf("%.60s: got %v", text, err)
		}
	}
}

func TestALargeValueHasStepsEnough(t *testing.T) {
	s, err := Compile([]byte(`{"$schema":"http://json-schema.org/draft-07/schema#",
	  "items":{"anyOf":[{"type":"null"},{"type":"integer"},{"type":"string","format":"date"}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	var checks sync.WaitGroup
	for last, valid := range map[string]bool{`1`: true, `"2026-01-31"`: true, `"soon"`: false} {
		checks.Go(func() {
			err := s.Validate([]byte("[" + strings.Repeat("1,", 200_000) + last + "]"))
			if (err == nil) != valid || errors.Is(err, errTooCostly) {
				t.Errorf("ending in %s: %v", last, err)
			}
		})
	}
	checks.Wait()
}
