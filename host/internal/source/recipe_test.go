package source

import (
	"path/filepath"
	"testing"
)

func TestRecipe(t *testing.T) {
	for _, tt := range []struct {
		files Files
		want  string
	}{
		{named("triage.yaml"), "triage.yaml"},
		{named("TRIAGE.YML"), "TRIAGE.YML"},
		{named("prompt.md", "Recipe.yaml", "a.yaml"), "Recipe.yaml"},
		{named("prompt.md", "triage.yaml"), ""},
		{named("prompt.md", "sub/recipe.yaml"), ""},
		{named("recipe.yaml", "index.ts"), ""},
		{named("recipe.yaml", "main.go"), ""},
		{Reference("x.json", []byte("{}")), ""},
	} {
		if got := tt.files.Recipe(); got != tt.want || tt.files.IsRecipe() != (got != "") {
			t.Errorf("%v: got %q, want %q", tt.files.Names(), got, tt.want)
		}
	}
}

func TestRecipeOnDisk(t *testing.T) {
	wantRead(t, folder(t, "recipe.yaml", "prompt.md", "contract.yaml"), named("recipe.yaml", "prompt.md"))
	for name, want := range map[string]string{"contract.yaml": "cannot be part of a source", "airlock.yaml": "could read the corpus"} {
		_, err := Read(filepath.Join(folder(t, name), name))
		wantError(t, err, want)
	}
	_, err := Read(folder(t, "triage.yaml", "prompt.md"))
	wantError(t, err, "no recipe.yaml")

	dest := filepath.Join(t.TempDir(), "tools", "triage.yaml")
	must(t, Files{"better.yaml": []byte("prompt: x")}.WriteTo(dest))
	wantRead(t, dest, Files{"triage.yaml": []byte("prompt: x")})
}
