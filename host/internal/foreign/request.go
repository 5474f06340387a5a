package foreign

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
)

// Lacking returns the part of the request that is not granted. What the operator
// granted in a narrower form, or from another folder, counts as granted.
func (e Extras) Lacking(given config.Allow) config.Allow {
	asked := e.Request
	return config.Allow{
		HTTP: without(asked.HTTP, func(rule string) bool {
			return slices.ContainsFunc(given.HTTP, func(granted string) bool { return answers(granted, rule) })
		}),
		Secrets: without(asked.Secrets, func(s config.Secret) bool {
			return slices.ContainsFunc(given.Secrets, func(granted config.Secret) bool { return granted.Host == s.Host })
		}),
		Read:   unmounted(asked.Read, given.Read, given.Write),
		Write:  unmounted(asked.Write, given.Write),
		State:  asked.State && !given.State,
		Models: without(asked.Models, func(name string) bool { return slices.Contains(given.Models, name) }),
		Tools:  without(asked.Tools, func(name string) bool { return slices.Contains(given.Tools, name) }),
	}
}

func without[T any](items []T, drop func(T) bool) (kept []T) {
	for _, item := range items {
		if !drop(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func unmounted(asked map[string]string, given ...map[string]string) map[string]string {
	asked = maps.Clone(asked)
	for _, mounts := range given {
		maps.DeleteFunc(asked, func(guest, _ string) bool { return mounts[guest] != "" })
	}
	if len(asked) == 0 {
		return nil
	}
	return asked
}

// answers reports whether two HTTP rules are the same, or one is a bare host or
// pattern of hosts that takes in the other. It decides only what a person is told.
func answers(granted, asked string) bool {
	takesIn := func(pattern, rule string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), hostOf(rule))
		return matched
	}
	return granted == asked || takesIn(granted, asked) || takesIn(asked, granted)
}

func hostOf(rule string) string {
	rule = rule[strings.LastIndex(rule, " ")+1:]
	if _, rest, ok := strings.Cut(rule, "://"); ok {
		rule = rest
	}
	return strings.ToLower(rule[:strings.IndexAny(rule+"/", ":/")])
}

// A Request is one thing that a plugin asks for and is not given. All its text
// holds the author's.
type Request struct {
	What string `json:"what"`
	// Flag would grant it to airlock run, if any can.
	Flag []string `json:"flag,omitempty"`
	// YAML would grant it in the plugin's entry of airlock.yaml.
	YAML string `json:"yaml"`
}

// Unmet lists what is asked for beyond these grants and limits.
func (e Extras) Unmet(given config.Allow, limits host.Limits) []Request {
	return append(grantRequests(e.Lacking(given)), e.Limits.over(inForce(limits))...)
}

func grantRequests(asked config.Allow) (all []Request) {
	add := func(what, yaml string, flag ...string) {
		all = append(all, Request{what, flag, "allow: {" + yaml + "}"})
	}
	for _, rule := range asked.HTTP {
		add("HTTP to "+rule, fmt.Sprintf("http: [%q]", rule), "--allow-http", rule)
	}
	for _, s := range asked.Secrets { // which variable holds it is not for the author to suggest
		s.Header = cmp.Or(s.Header, "Authorization")
		add("a secret for "+s.Host, fmt.Sprintf("secrets: [{host: %q, header: %q, prefix: %q, env: NAME}]", s.Host, s.Header, s.Prefix), secretFlag(s)...)
	}
	mount := func(verb string, mounts map[string]string) {
		for _, guest := range slices.Sorted(maps.Keys(mounts)) {
			folder := cmp.Or(mounts[guest], "FOLDER")
			add(verb+" access to "+guest, fmt.Sprintf("%s: {%q: %q}", verb, guest, folder), "--allow-"+verb, folder+":"+guest)
		}
	}
	mount("read", asked.Read)
	mount("write", asked.Write)
	if asked.State {
		add("state", "state: true", "--allow-state")
	}
	for _, name := range asked.Models {
		add("the model "+name, fmt.Sprintf("models: [%q]", name))
	}
	for _, name := range asked.Tools {
		add("the tool "+name, fmt.Sprintf("tools: [%q]", name))
	}
	return all
}

// secretFlag is nil if a comma in the author's text would start a key of the flag.
func secretFlag(s config.Secret) []string {
	if strings.Contains(s.Host+s.Header+s.Prefix, ",") {
		return nil
	}
	return []string{"--secret", fmt.Sprintf("host=%s,header=%s,prefix=%s,env=NAME", s.Host, s.Header, s.Prefix)}
}

// Warnings words Unmet for the entry of airlock.yaml that is called name.
func (e Extras) Warnings(name string, given config.Allow, limits host.Limits) (warnings []string) {
	for _, r := range e.Unmet(given, limits) {
		warnings = append(warnings, fmt.Sprintf("%s asks for %s, which is not granted: to grant it, give its entry in %s %s", name, r.What, config.FileName, r.YAML))
	}
	return warnings
}
