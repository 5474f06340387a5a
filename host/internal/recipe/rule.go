package recipe

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// rules takes one rule, or a list of them.
func (r *reader) rules(n node) []rule {
	rules := []rule{}
	for _, item := range n.items() {
		rules = append(rules, r.rule(item))
	}
	return rules
}

func (r *reader) rule(n node) rule {
	u := rule{At: n.at(), Tests: []test{}}
	if n.Kind != yaml.MappingNode {
		if u.Value = r.value(n); u.Value.First == nil { // as "{{args.n}} > 3", which would always hold
			r.want(n, `one template alone, or a rule such as {value: "{{args.count}}", min: 3}`)
		}
		return u
	}
	valid := r.tests(&u, false)
	valid["not"] = func(n node) {
		if r.fields(n, r.tests(&u, true)) && len(n.Content) == 0 {
			r.fail(n, `"not" needs a test, as in {contains: sorry}`)
		}
	}
	valid["value"] = func(n node) {
		if u.Value = r.value(n); u.Value.Value != nil {
			r.want(n, `a template, such as "{{args.text}}"`)
		}
	}
	if r.hasReply {
		u.Value, valid["message"] = &template{First: [][]string{{"reply"}}, At: n.at()}, set(&u.Message, r.prose)
	}
	if r.fields(n, valid) && u.Value == nil {
		r.fail(n, `a condition needs a "value" to test, such as "{{args.text}}"`)
	}
	return u
}

func (r *reader) tests(u *rule, not bool) readers {
	valid := readers{}
	for op, operand := range map[string]func(node) *template{
		"equals": r.value, "contains": r.value, "in": r.collection, "min": r.bound, "max": r.bound,
		"matches": func(n node) *template { return constant(r.pattern(n)) },
		"schema": func(n node) *template {
			schema, _ := r.schema(n)
			return &template{Value: schema}
		},
	} {
		valid[op] = func(n node) { u.Tests = append(u.Tests, test{op, operand(n), not}) }
	}
	return valid
}

func (r *reader) collection(n node) *template {
	t := r.value(n)
	if n.Kind == yaml.MappingNode || t.Value != nil && t.Value[0] != '"' && t.Value[0] != '[' {
		r.want(n, "a list or text")
	}
	return t
}

func (r *reader) bound(n node) *template {
	t := r.value(n)
	if t.First == nil && (n.null() || json.Unmarshal(t.Value, new(float64)) != nil) {
		r.want(n, "a number, or one template")
	}
	return t
}
