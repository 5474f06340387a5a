package config

import (
	"maps"
	"slices"
	"strings"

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
	for _, t := range p.Tools {
		if u := p.Upstreams[t.Upstream]; u != nil {
			t.inherit(u)
		}
	}
	for _, t := range p.entries() {
		t.defineModels(p.Models)
	}
	defined := map[string][]string{"models": slices.Sorted(maps.Keys(p.Models)), "tools": p.Names()}
	for _, r := range l.references {
		switch name, names := readText(r.name), defined[r.kind]; {
		case r.kind == "tools" && len(p.PassedOn(name)) > 0:
		case r.kind == "tools" && len(p.Upstreams) > 0 && p.Tools[name] == nil:
			r.name.fail(`no tool is served as %.60q: write the name of an entry under "tools", or that of an upstream's tool with its prefix`, name)
		case len(names) == 0:
			r.name.fail(`%.60q is granted, but %s has no %q: define it there`, name, FileName, r.kind)
		case !slices.Contains(names, name):
			r.name.fail("there is no %.60q under %q %s", name, r.kind, textfile.Hint(name, names))
		}
	}
}

// defineModels fills in Allow.defined, for the tool and all that judge it.
func (t *Tool) defineModels(models map[string]*Model) {
	grants := []*Allow{&t.Allow}
	for _, judges := range [][]Scorer{t.Scorers, t.Critics} {
		for i := range judges {
			grants = append(grants, &judges[i].Allow)
		}
	}
	for i := range t.Guards {
		grants = append(grants, &t.Guards[i].Allow)
	}
	for _, allow := range grants {
		for _, name := range allow.Models {
			if m := models[name]; m != nil {
				allow.defined = append(allow.defined, *m)
			}
		}
	}
}

// inherit gives an entry what its server's says of the tool. That outlasts a rewrite.
// A tool that needs a person is never sent a call without one, so it does not count
// as read-only.
func (t *Tool) inherit(u *Upstream) {
	t.Confirm = t.Confirm || u.NeedsConfirm(u.OwnName(t))
	t.ReadOnly = (t.ReadOnly || u.IsReadOnly(u.OwnName(t))) && !t.Confirm
}

// PassedOn makes up an entry for each upstream that would have its tool served under
// this name, if it had one. A tool that a real entry claims is not passed on.
func (p *Project) PassedOn(name string) (entries []*Tool) {
	if p.Tools[name] != nil {
		return nil
	}
	for _, server := range slices.Sorted(maps.Keys(p.Upstreams)) {
		u := p.Upstreams[server]
		if own, ok := strings.CutPrefix(name, u.Prefix); ok && own != "" && !u.Disabled && u.Offers(own) && !p.hasEntry(u, own) {
			t := newTool(name)
			t.Upstream, t.Inner = server, own
			t.inherit(u)
			entries = append(entries, t)
		}
	}
	return entries
}

func (p *Project) hasEntry(u *Upstream, tool string) bool {
	return slices.ContainsFunc(p.entries(), func(t *Tool) bool { return t.Upstream == u.Name && u.OwnName(t) == tool })
}

// ReadOnly returns those of the granted tools that the operator declares read-only.
// Where several upstreams could have one, all must be declared so.
func (p *Project) ReadOnly(granted []string) (names []string) {
	for _, name := range granted {
		entries := p.PassedOn(name)
		if t := p.Tools[name]; t != nil {
			entries = []*Tool{t}
		}
		if len(entries) > 0 && !slices.ContainsFunc(entries, func(t *Tool) bool { return !t.ReadOnly }) {
			names = append(names, name)
		}
	}
	return names
}

// Callees returns the entries that these grants lead to, directly or through others.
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
