package build

import (
	"fmt"
	"testing"

	"github.com/airlock/airlock/host/internal/source"
)

func TestLint(t *testing.T) {
	tested := program("func f(x int) { x = x }")
	tested["main_test.go"] = []byte("package main\nimport _ \"not/there\"")
	for want, files := range map[string]source.Files{
		"[main.go:2:17: self-assignment of x]": tested,
		`[lib/b.ts:1:25: Duplicate key "a" in object literal]`: {
			"index.ts":                []byte(`import {b} from "./lib/b"; import p from "p"; export default () => [b, p]`),
			"lib/b.ts":                []byte("export const b = {a: 1, a: 2}"),
			"node_modules/p/index.js": []byte("export default {a: 1, a: 2}"),
		},
		"[]": program(""),
	} {
		for range 2 { // the second comes from Go's cache
			findings, err := Builder{}.Lint(t.Context(), files, Deps{})
			if got := fmt.Sprint(findings); err != nil || got != want {
				t.Errorf("got %s and %v, want %s", got, err, want)
			}
		}
	}
	_, err := Builder{}.Lint(t.Context(), program("//line other.go:1"), Deps{})
	wantFailure(t, err, true, "directives are not allowed")
}
