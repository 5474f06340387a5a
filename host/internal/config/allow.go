package config

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/web"
)

// Allow is what a plugin is granted. The zero value grants nothing.
type Allow struct {
	// HTTP holds rules, as in host.Grants.
	HTTP    []string `json:"http,omitempty"`
	Secrets []Secret `json:"secrets,omitempty"`
	// Read and Write map a guest path to an absolute folder of the host.
	Read  map[string]string `json:"read,omitempty"`
	Write map[string]string `json:"write,omitempty"`
	State bool              `json:"state,omitempty"`
	// Models and Tools name entries of the project, sorted. A tool may also be an
	// upstream's, by the name under which it is served.
	Models []string `json:"models,omitempty"`
	Tools  []string `json:"tools,omitempty"`

	// defined has the entries that Models names, so that grants differ when one is edited.
	defined []Model
}

func readAllow(n *node) (a Allow) {
	mounted := map[string]int{}
	mounts := func(n *node) map[string]string { return readMounts(n, mounted) }
	var secrets *node // read last, because each needs a rule
	n.fields(keys{
		"http":    set(&a.HTTP, readRules),
		"secrets": func(n *node) { secrets = n },
		"read":    set(&a.Read, mounts),
		"write":   set(&a.Write, mounts),
		"state":   set(&a.State, readBool),
		"models":  set(&a.Models, readReferences("models")),
		"tools":   set(&a.Tools, readReferences("tools")),
	})
	if secrets != nil {
		a.Secrets = readSecrets(secrets, a.HTTP)
	}
	return a
}

// modelTimeout is the default timeout of a plugin that may wait for a model.
const modelTimeout = 5 * time.Minute

func (a Allow) patient(l host.Limits) host.Limits {
	if len(a.Models) > 0 && l.Timeout == 0 {
		l.Timeout = modelTimeout
	}
	return l
}

// Grants reads the secrets' values, and leaves out models and tools.
// The state is used only if it is allowed. The error is for the first secret that
// has no value; the grants hold each such one as Missing.
func (a Allow) Grants(state host.State) (g host.Grants, missing error) {
	g = host.Grants{HTTP: a.HTTP, Read: a.Read, Write: a.Write}
	if a.State {
		g.State = state
	}
	for _, s := range a.Secrets {
		secret, err := s.read()
		g.Secrets, missing = append(g.Secrets, secret), cmp.Or(missing, err)
	}
	return g, missing
}

// Folders lists the host's folders that are mounted.
func (a Allow) Folders() []string {
	return slices.AppendSeq(slices.Collect(maps.Values(a.Read)), maps.Values(a.Write))
}

// SecretFiles lists the files that hold secrets.
func (a Allow) SecretFiles() (paths []string) {
	for _, s := range a.Secrets {
		if s.File != "" {
			paths = append(paths, s.File)
		}
	}
	return paths
}

func readRules(n *node) (rules []string) {
	for _, item := range n.list() {
		rule := readName(item)
		if item.tag == boolTag {
			item.want("a host with an optional port, like api.example.com or 127.0.0.1:8080")
		} else if err := web.CheckRule(rule); err != nil {
			item.fail("%v", err)
		}
		rules = append(rules, rule)
	}
	return rules
}

// readMounts notes the line of each guest path in mounted, and refuses one
// that is there already.
func readMounts(n *node, mounted map[string]int) (mounts map[string]string) {
	for _, e := range n.mapping() {
		guest := path.Clean(e.key.value)
		if !path.IsAbs(guest) {
			e.key.fail(`the guest path %.60q must start with "/": a mount is written "/guest/path: host/folder"`, e.key.value)
		} else if line, taken := mounted[guest]; taken {
			e.key.fail("the guest path %.60q is already mounted on line %d: keep one", guest, line)
		}
		if mounts == nil {
			mounts = map[string]string{}
		}
		mounted[guest], mounts[guest] = e.key.line, readPath(e.value)
	}
	return mounts
}
