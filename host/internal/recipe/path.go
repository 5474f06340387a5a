package recipe

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/textfile"
)

const maxFaults = 100

var roots = []string{"args", "params", "config", "steps", "item", "reply"}

// checkPath reports a path that could never lead to a value. Arguments are the
// contract's, which a build does not see.
func (r *reader) checkPath(at node, path []string) {
	switch root, rest := path[0], path[1:]; {
	case r.faults > maxFaults: // a hint takes time, and would not be shown
	case !slices.Contains(roots, root):
		if meant, ok := textfile.Misspelt(root, roots); ok {
			r.fail(at, "a template cannot start with %.60q (did you mean %q?)", root, meant)
		} else {
			r.fail(at, "a template cannot start with %.60q: write {{args.%.60s}} for an argument, or start with params, config or steps", root, strings.Join(path, "."))
		}
	case root == "item" && !r.inLoop:
		r.fail(at, `there is no item here: it is known in a step with "for_each", but not in its "if"`)
	case root == "reply" && !r.hasReply:
		r.fail(at, `there is no reply here: it is known in "check" and "critic", and to later steps as {{steps.NAME}}`)
	case root == "config" && len(rest) != 1:
		r.fail(at, "config holds text by name: write {{config.NAME}}")
	case len(rest) == 0:
	case root == "params":
		r.checkParam(at, rest)
	case root == "steps":
		r.checkResult(at, rest)
	}
}

func (r *reader) checkParam(at node, path []string) {
	value := r.params
	for i, key := range path {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		member, ok := object[key]
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(list) {
			member, ok = list[index], true
		}
		switch {
		case ok:
			value = member
			continue
		case r.params == nil:
			r.fail(at, `there is no parameter %.60q: define it under "params"`, key)
		case i == 0:
			r.fail(at, "there is no parameter %.60q %s", key, hintAmong(key, object))
		default:
			r.fail(at, "params.%.60s has no %.60q %s", strings.Join(path[:i], "."), key, hintAmong(key, object))
		}
		return
	}
}

func (r *reader) checkResult(at node, path []string) {
	properties, ok := r.results[path[0]]
	if !ok {
		r.fail(at, "no earlier step is named %.60q %s", path[0], hintAmong(path[0], r.results))
	} else if len(path) > 1 && properties != nil && !properties[path[1]] {
		r.fail(at, "the schema of step %s has no property %.60q %s", path[0], path[1], hintAmong(path[1], properties))
	}
}

// hintAmong is textfile.Hint for names that the author chose, which may be none or huge.
func hintAmong[M ~map[string]V, V any](word string, named M) string {
	valid := slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool {
		return len(name) > maxName || !strconv.CanBackquote(name)
	})
	if len(valid) == 0 {
		return "(there are none)"
	}
	return textfile.Hint(word, valid[:min(len(valid), maxSteps)])
}
