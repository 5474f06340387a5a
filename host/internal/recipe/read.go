package recipe

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/textfile"
)

// Limits on a recipe.
const (
	maxSize      = 2 * source.MaxSize // with aliases, files and regular expressions expanded
	maxSteps     = 100
	maxRetries   = 10
	maxName      = 200
	maxTemplates = 2000 // each path of one counts
)

// A reader checks a recipe as it makes its program. It reports a fault and carries
// on, so that one pass finds several.
type reader struct {
	files      source.Files
	problems   textfile.Problems
	unreadable error
	faults     int
	size       int
	templates  int

	program program
	params  any
	// results has the properties of each step's result so far, or nil if they are not known.
	results map[string]map[string]bool
	// inLoop and hasReply say whether a template may refer to the item and the reply.
	inLoop, hasReply bool
}

func read(files source.Files) (program, error) {
	r := reader{files: files, results: map[string]map[string]bool{}, program: program{Patterns: map[string]string{}}}
	if root, ok := r.parse(files.Recipe()); ok {
		r.recipe(root)
	}
	return r.program, cmp.Or(r.unreadable, r.problems.Err())
}

// operators are the keys that people put in a recipe, and that belong to its tool.
var operators = []string{"description", "input_schema", "output_schema", "allow", "limits", "corpus", "scorers", "tools", "models"}

func (r *reader) recipe(root node) {
	if root.Kind != yaml.MappingNode {
		r.fail(root, `a recipe is a mapping with "prompt" or "steps", as in  prompt: "Summarise this: {{args.text}}"`)
		return
	}
	for _, m := range root.members() {
		if slices.Contains(operators, m.key) {
			r.failKey(m, "%q is no part of a recipe: it belongs in airlock.yaml", m.key)
			return
		}
	}
	if params, ok := root.get("params"); ok && !params.null() && r.isMapping(params) {
		r.program.Params = params.json()
		r.params, _ = jsonx.Decode(r.program.Params) // parse has refused what could fail
	}
	// These are read in this order, wherever they stand.
	own := readers{"params": func(node) {}, "steps": func(node) {}, "result": func(node) {}}
	if steps, ok := root.get("steps"); ok {
		r.fields(root, own)
		r.steps(steps)
	} else {
		r.step(root, own)
	}
	if result, ok := root.get("result"); ok {
		r.program.Result = r.value(result)
	}
}

func (r *reader) steps(n node) {
	switch {
	case n.Kind != yaml.SequenceNode:
		r.want(n, `a list, with "- " before each step`)
	case len(n.Content) == 0:
		r.fail(n, `"steps" is empty: add one with a "prompt" or a "tool"`)
	case len(n.Content) > maxSteps:
		r.fail(n, "the recipe is over the limit of %d steps", maxSteps)
	default:
		for _, item := range n.items() {
			r.step(item, nil)
		}
	}
}

// charge counts what n expands to, and reports whether that is within the limit.
func (r *reader) charge(n node, size int) bool {
	if r.size += size; r.size > maxSize {
		r.fail(n, "with its aliases, files and regular expressions expanded, the recipe is over the limit of %d MiB", maxSize>>20)
	}
	return r.size <= maxSize
}
