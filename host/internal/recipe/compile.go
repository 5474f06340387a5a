package recipe

import (
	"embed"
	"encoding/json"
	"path"
	"slices"

	"github.com/airlock/airlock/host/internal/script"
	"github.com/airlock/airlock/host/internal/source"
)

//go:embed interpreter/*.ts
var interpreter embed.FS

// entry starts the interpreter on the program, once, before the snapshot.
const entry = `import { load } from "./run"
import program from "./program.txt"
export default load(JSON.parse(program))
`

// Compiled is a recipe that has no fault.
type Compiled struct {
	// Script is the TypeScript source that runs it.
	Script source.Files
	Steps  []Step
}

// Step outlines one step of a recipe.
type Step struct {
	Name string `json:"name"`
	At   string `json:"at"` // file:line
	Tool string `json:"tool,omitempty"`
	// Models are those that it may ask. An empty name is the only one granted.
	Models []string `json:"models,omitempty"`
}

// Compile checks a source that IsRecipe. Any error is the source's own fault: it
// has a line for each of the first few, which starts with the file and line.
func Compile(files source.Files) (Compiled, error) {
	p, err := read(files)
	if err != nil {
		return Compiled{}, err
	}
	text, err := json.Marshal(p)
	if err != nil {
		return Compiled{}, err
	}
	c := Compiled{Script: source.Files{"index.ts": []byte(entry), "program.txt": text}}
	parts, _ := interpreter.ReadDir("interpreter") // reading embedded files cannot fail
	for _, part := range parts {
		c.Script[part.Name()], _ = interpreter.ReadFile(path.Join("interpreter", part.Name()))
	}
	for _, s := range p.Steps {
		c.Steps = append(c.Steps, Step{Name: s.Name, At: s.At, Tool: s.Tool, Models: s.models()})
	}
	return c, nil
}

func (s step) models() []string {
	if s.Prompt == nil {
		return nil
	}
	models := append([]string{s.Model}, s.Escalate...)
	if s.Critic != nil && s.Critic.Model != "" && !slices.Contains(models, s.Critic.Model) {
		models = append(models, s.Critic.Model)
	}
	return models
}

// section holds a module's outline. Package script keeps it from the compiler.
const section = "airlock:js/recipe"

// Mark adds the recipe's outline to the module that its Script was built into.
func (c Compiled) Mark(module []byte) []byte {
	outline, _ := json.Marshal(c.Steps) // it holds only text
	return script.Join(module, map[string]string{section: string(outline)})
}

// Outline returns the steps of a recipe's module, or nil for any other. The author
// of a prebuilt module can forge them, so they are only for showing.
func Outline(module []byte) (steps []Step) {
	_, sections := script.Split(module)
	if json.Unmarshal([]byte(sections[section]), &steps) != nil {
		return nil
	}
	return steps
}
