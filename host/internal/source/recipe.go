package source

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/bundle"
)

// IsRecipe reports whether the source is a recipe: one YAML file, or a folder
// with a recipe.yaml. Beside Go or a script, YAML is data.
func (f Files) IsRecipe() bool { return f.Recipe() != "" }

// Recipe returns the name of the file that a recipe starts from, or "" for any
// other source.
func (f Files) Recipe() string { return recipeAmong(f.Names()) }

func recipeAmong(names []string) string {
	if hasCode(names) {
		return ""
	}
	for _, name := range names {
		named := strings.EqualFold(name, "recipe"+ext(name))
		if isYAML(name) && (named || len(names) == 1) {
			return name
		}
	}
	return ""
}

func hasCode(names []string) bool {
	return slices.ContainsFunc(names, isGo) || slices.ContainsFunc(names, bundle.IsScript)
}

func isYAML(name string) bool { return ext(name) == ".yaml" || ext(name) == ".yml" }
