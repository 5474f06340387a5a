package scaffold

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const toolEntry = `tools:
  %s:
    source: %s
    description: %s
    input_schema:
      type: object
      required: [text]
      properties:
        text: {type: string}
        limit: {type: integer, minimum: 1}
`

// recipeGrant follows a recipe's toolEntry.
const recipeGrant = `    allow: {models: [local]}
models:
  local: {api: openai, url: "http://127.0.0.1:11434/v1", model: "qwen3:8b"}
`

var notInToolName = regexp.MustCompile(`[^\w.-]+`)

// Entry is the YAML by which airlock.yaml uses a new plugin, whose folder is at
// path from there. That of a scorer or critic goes under a tool.
func Entry(kind, path string) string {
	name := notInToolName.ReplaceAllString(filepath.Base(path), "_")
	if filepath.IsLocal(path) {
		path = "./" + filepath.Clean(path) // a bare name would be that of a built-in
	}
	path = scalar(filepath.ToSlash(path))
	switch kind {
	case "tool":
		return fmt.Sprintf(toolEntry, scalar(name), path, "Find the words that a text uses most")
	case "recipe":
		return fmt.Sprintf(toolEntry, scalar(name), path, "Find the keywords of a text") + recipeGrant
	}
	return fmt.Sprintf("%ss:\n  - use: %s\n", kind, path)
}

// scalar quotes text if YAML would read it as anything else.
func scalar(text string) string {
	out, _ := yaml.Marshal(text) // a string always encodes
	return strings.TrimSuffix(string(out), "\n")
}
