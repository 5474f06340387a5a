package recipe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

var stepName = regexp.MustCompile(`^[\pL_][\pL\pN_-]*$`)

// step adds a step to the program. It leaves the keys of others to them.
func (r *reader) step(n node, others readers) {
	if n.Kind != yaml.MappingNode {
		r.fail(n, `a step is a mapping with a "prompt" or a "tool"`)
		return
	}
	s := step{Name: fmt.Sprint("step", len(r.program.Steps)+1), At: n.at()}
	_, loops := n.get("for_each")
	var shape node
	inStep := func(valid readers) readers { // whose templates may refer to the item
		for key, read := range valid {
			valid[key] = func(n node) { r.inLoop = loops; read(n); r.inLoop = false }
		}
		return valid
	}
	ofPrompt, ofTool := inStep(r.promptKeys(&s)), inStep(r.toolKeys(&s))
	ofEither := inStep(readers{
		"schema":  func(n node) { s.Schema, shape = r.schema(n) },
		"check":   func(n node) { r.withReply(func() { s.Check = r.rules(n) }) },
		"retries": func(n node) { s.Retries = r.count(n, 0, maxRetries) },
	})
	ofEither["for_each"] = set(&s.ForEach, r.list)
	valid := inStep(readers{"error": set(&s.Error, r.prose)})
	valid["name"], valid["if"] = set(&s.Name, r.stepName), set(&s.If, r.rules)
	for _, more := range []readers{ofPrompt, ofTool, ofEither, others} {
		maps.Copy(valid, more)
	}

	switch allKnown := r.fields(n, valid); {
	case !allKnown:
	case s.Prompt != nil:
		r.refuse(n, `a step with a "prompt"`, ofTool)
	case s.Tool != "":
		r.refuse(n, `a step with a "tool"`, ofPrompt)
	case s.Error != nil && s.If != nil:
		r.refuse(n, `a step with no "prompt" or "tool"`, ofPrompt, ofTool, ofEither)
	default:
		r.fail(n, `this step does nothing: give it a "prompt", a "tool", or an "if" and an "error"`)
	}
	if loops {
		shape = node{} // its result is a list
	}
	r.add(n, s, shape)
}

func (r *reader) add(n node, s step, shape node) {
	if i := slices.IndexFunc(r.program.Steps, func(other step) bool { return other.Name == s.Name }); i >= 0 {
		r.fail(n, "the step at %s is named %.60q too: rename one", r.program.Steps[i].At, s.Name)
	}
	if s.Escalate != nil && s.Model == "" {
		r.fail(n, `a step with "escalate" must name its first "model"`)
	}
	r.program.Steps, r.results[s.Name] = append(r.program.Steps, s), declared(shape)
}

// refuse reports the keys of n that belong to another kind of step.
func (r *reader) refuse(n node, kind string, foreign ...readers) {
	for _, m := range n.members() {
		if slices.ContainsFunc(foreign, func(keys readers) bool { return keys[m.key] != nil }) {
			r.failKey(m, "%s cannot have %q: remove it, or move it to another step", kind, m.key)
		}
	}
}

func (r *reader) promptKeys(s *step) readers {
	return readers{
		"prompt":      set(&s.Prompt, r.prose),
		"system":      set(&s.System, r.prose),
		"reflect":     set(&s.Reflect, r.prose),
		"model":       set(&s.Model, r.name),
		"escalate":    set(&s.Escalate, r.names),
		"temperature": func(n node) { s.Temperature = new(r.number(n, 0, 2)) },
		"max_tokens":  func(n node) { s.MaxTokens = r.count(n, 1, 1_000_000) },
		"critic":      func(n node) { r.withReply(func() { s.Critic = r.critic(n) }) },
	}
}

func (r *reader) toolKeys(s *step) readers {
	return readers{"tool": set(&s.Tool, r.name), "args": set(&s.Args, r.args)}
}

func (r *reader) withReply(read func()) {
	r.hasReply = true
	read()
	r.hasReply = false
}

func (r *reader) stepName(n node) string {
	name := r.name(n)
	if name != "" && !stepName.MatchString(name) {
		r.want(n, "one word of letters, digits, _ and - that starts with a letter")
	}
	return name
}

func (r *reader) names(n node) (names []string) {
	for _, item := range n.items() {
		names = append(names, r.name(item))
	}
	return names
}

func (r *reader) args(n node) *template {
	t := r.value(n)
	if n.Kind != yaml.MappingNode && t.First == nil {
		r.want(n, `a mapping, or one template such as "{{args}}"`)
	}
	return t
}

func (r *reader) list(n node) *template {
	t := r.value(n)
	if n.Kind != yaml.SequenceNode && t.First == nil {
		r.want(n, `a list, or one template such as "{{args.items}}"`)
	}
	return t
}

// critic takes a prompt, alone or with a model.
func (r *reader) critic(n node) *critic {
	if _, inFile := n.get("file"); inFile || n.Kind != yaml.MappingNode {
		return &critic{Prompt: r.prose(n)}
	}
	var c critic
	if r.fields(n, readers{"prompt": set(&c.Prompt, r.prose), "model": set(&c.Model, r.name)}) && c.Prompt == nil {
		r.fail(n, `the critic needs a "prompt" that says what a good reply is`)
	}
	return &c
}
