package scorers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
)

// Leniency is what may differ between two leaves that still match. What is nil
// comes from the enclosing field.
type Leniency struct {
	IgnoreCase *bool `json:"ignore_case"`
	Tolerance
	WithinDays *uint16     `json:"within_days"`
	DateOrder  words.Order `json:"date_order"`
}

// A FieldRule is the config of one field, and of all that is under it.
type FieldRule struct {
	Weight *float64 `json:"weight"`
	Leniency
}

// maxWeight keeps a weighted count far from overflow.
const maxWeight = 1e6

// A rule is a FieldRule with what it inherits, in a tree that follows the paths.
type rule struct {
	Leniency
	weight float64
	// numericText reads strings as numbers. Only a field's own tolerance sets it,
	// since one for the whole value would blur ZIP codes and ids.
	numericText bool
	children    map[value.Step]*rule
}

func (c FieldsConfig) rules() (*rule, error) {
	root := &rule{Leniency: c.Leniency, weight: 1}
	paths := map[string]value.Path{}
	for name, f := range c.Fields {
		p, err := value.ParsePath(name)
		if err = cmp.Or(err, f.checkAt(p)); err != nil {
			return nil, fmt.Errorf("config.fields: %s: %w", name, err)
		}
		paths[name] = p
	}
	outerFirst := func(a, b string) int { return cmp.Or(len(paths[a])-len(paths[b]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(paths), outerFirst) {
		root.grow(paths[name]).adopt(c.Fields[name])
	}
	return root, c.check()
}

func (f FieldRule) checkAt(p value.Path) error {
	if slices.ContainsFunc(p, func(s value.Step) bool { return s != s.Field() }) {
		return errors.New("a rule is for every item of a list: write [] without an index")
	}
	if f.Weight != nil && (*f.Weight < 0 || *f.Weight > maxWeight) {
		return fmt.Errorf("the weight is %v: use 0 to 1,000,000", *f.Weight)
	}
	return f.check()
}

// grow returns the rule at p, making it if need be.
func (r *rule) grow(p value.Path) *rule {
	for _, s := range p {
		if r.children == nil {
			r.children = map[value.Step]*rule{}
		}
		r.children[s] = r.child(s)
		r = r.children[s]
	}
	return r
}

func (r *rule) child(s value.Step) *rule {
	if r.children == nil {
		return r
	}
	if child, ok := r.children[s.Field()]; ok {
		return child
	}
	inherited := *r
	inherited.children = nil
	return &inherited
}

func (r *rule) adopt(f FieldRule) {
	r.weight = *cmp.Or(f.Weight, &r.weight)
	r.IgnoreCase = cmp.Or(f.IgnoreCase, r.IgnoreCase)
	r.WithinDays = cmp.Or(f.WithinDays, r.WithinDays)
	r.DateOrder = cmp.Or(f.DateOrder, r.DateOrder)
	if f.Tolerance != (Tolerance{}) {
		r.Tolerance, r.numericText = f.Tolerance, true
	}
}

// cost is the weight of a leaf that should not be there. An empty object or
// list costs the least that anything inside it could, or else filling it with
// junk would pay.
func (r *rule) cost(leaf any) float64 {
	least := r.weight
	switch leaf.(type) {
	case map[string]any, []any:
		for _, child := range r.children {
			least = min(least, child.cost(leaf))
		}
	}
	return least
}

func (r *rule) matches(got, want any) bool {
	return reflect.DeepEqual(got, want) || r.sameNumber(got, want) || r.sameText(got, want)
}

func (r *rule) sameNumber(got, want any) bool {
	if r.Tolerance == (Tolerance{}) {
		return false
	}
	a, aOK := r.number(got)
	b, bOK := r.number(want)
	return aOK && bOK && r.allows(a, b)
}

func (r *rule) number(leaf any) (float64, bool) {
	if text, ok := leaf.(string); ok && r.numericText {
		return value.Number(text)
	}
	n, _ := leaf.(json.Number)
	return value.Number(string(n))
}

func (r *rule) sameText(got, want any) bool {
	a, aOK := got.(string)
	b, bOK := want.(string)
	if !aOK || !bOK {
		return false
	}
	if r.IgnoreCase != nil && *r.IgnoreCase && value.Fold(a) == value.Fold(b) {
		return true
	}
	if r.WithinDays == nil {
		return false
	}
	x, xOK := words.ParseDate(a, r.DateOrder)
	y, yOK := words.ParseDate(b, r.DateOrder)
	return xOK && yOK && max(x-y, y-x) <= words.Day(*r.WithinDays)
}
