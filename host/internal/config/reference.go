package config

import (
	"maps"
	"slices"

	"github.com/airlock/airlock/host/internal/textfile"
)

// reference is a grant of a model or tool, which the file may define further on.
type reference struct {
	kind string // the top-level key that defines it
	name *node
}

func readReferences(kind string) func(*node) []string {
	return func(n *node) (names []string) {
		for _, item := range n.list() {
			names = append(names, readName(item))
			n.loader.references = append(n.loader.references, reference{kind, item})
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
}

func (l *loader) checkReferences(p *Project) {
	defined := map[string][]string{"models": slices.Sorted(maps.Keys(p.Models)), "tools": p.Names()}
	for _, r := range l.references {
		switch name, names := readText(r.name), defined[r.kind]; {
		case len(names) == 0:
			r.name.fail(`%.60q is granted, but %s has no %q: define it there`, name, FileName, r.kind)
		case !slices.Contains(names, name):
			r.name.fail("there is no %.60q under %q %s", name, r.kind, textfile.Hint(name, names))
		}
	}
}

// Callees returns the tools that these grants lead to, directly or through others.
func (p *Project) Callees(grants ...Allow) (tools []*Tool) {
	for i := 0; i < len(grants); i++ {
		for _, name := range grants[i].Tools {
			if t, ok := p.Tools[name]; ok && !slices.Contains(tools, t) {
				tools, grants = append(tools, t), append(slices.Clip(grants), t.Allow)
			}
		}
	}
	return tools
}
