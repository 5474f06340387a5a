package config

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/textfile"
)

// The events that a hook can be told of.
const (
	EventReview    = "review"
	EventPromotion = "promotion"
	EventRollback  = "rollback"
	EventBudget    = "budget"
	EventDrift     = "drift"
)

var hookEvents = []string{EventReview, EventPromotion, EventRollback, EventBudget, EventDrift}

// HookFormat is the shape of what a hook is sent.
type HookFormat string

// The formats.
const (
	FormatWebhook HookFormat = "webhook"
	FormatSlack   HookFormat = "slack"
)

// maxHooks bounds the files and connections that a server keeps open for them.
const maxHooks = 32

// Hook is one entry of "notify".
type Hook struct {
	// Address is the URL if airlock.yaml spells it out, and else AddressFrom is set.
	// It may be a secret too, so quote it nowhere.
	Address     string
	AddressFrom Whereabouts
	// SecretFrom is zero for a hook that gets no signature.
	SecretFrom Whereabouts
	Format     HookFormat
	Events     []string
}

// Whereabouts is the variable or file that holds a value.
type Whereabouts struct {
	Env, File string
	// Name is "$NAME", or the path as it was written.
	Name string
}

func readNotify(n *node) (hooks []Hook) {
	items := n.list()
	if len(items) > maxHooks {
		n.fail("%s has %d hooks, and the limit is %d", n.name, len(items), maxHooks)
	}
	for _, item := range items {
		h := readHook(item)
		if !item.failed && !item.at("url").failed && slices.ContainsFunc(hooks, func(other Hook) bool { return other.Identity() == h.Identity() }) {
			item.fail("an earlier hook has the same url and format: list all its events there")
		}
		hooks = append(hooks, h)
	}
	return hooks
}

func readHook(n *node) Hook {
	h := Hook{Format: FormatWebhook, Events: hookEvents}
	if len(n.entries) == 0 { // fields would quote it
		n.fail(`a hook is a mapping, like {url: https://hooks.example.com/x, secret: {env: HOOK_SECRET}}`)
		return h
	}
	allKnown := n.fields(keys{
		"url":    h.readAddress,
		"secret": set(&h.SecretFrom, readWhereabouts),
		"format": set(&h.Format, oneOf(FormatWebhook, FormatSlack)),
		"events": set(&h.Events, readHookEvents),
	})
	if allKnown && n.get("url") == nil {
		n.fail(`this hook has no "url": add its address, or {env: NAME} or {file: PATH}`)
	}
	return h
}

func (h *Hook) readAddress(n *node) {
	if len(n.entries) > 0 {
		h.AddressFrom = readWhereabouts(n)
		return
	}
	h.Address = strings.TrimSpace(n.value)
	if _, err := h.URL(); err != nil || h.Address == "" {
		n.fail(`"url" must start with https:// or http://, or else be {env: NAME} or {file: PATH}`)
	}
}

// readWhereabouts quotes nothing of what it is given, which may be the value itself.
func readWhereabouts(n *node) (o Whereabouts) {
	if len(n.entries) > 0 && !n.fields(keys{"env": set(&o.Env, readText), "file": set(&o.File, readPath)}) {
		return o
	}
	if (o.Env == "") == (o.File == "") || o.Env != "" && !variableName.MatchString(o.Env) {
		n.fail("%s must say where its value is, and not hold it: write {env: NAME} or {file: PATH}", n.name)
	}
	if o.Name = "$" + o.Env; o.File != "" {
		o.Name = readText(n.get("file"))
	}
	return o
}

func readHookEvents(n *node) (events []string) {
	if len(n.list()) == 0 {
		n.fail("%s is empty: leave it out to get them all", n.name)
	}
	for _, item := range n.list() {
		event := strings.ToLower(readName(item))
		if !slices.Contains(hookEvents, event) {
			item.fail("there is no event %.60q %s", event, textfile.Hint(event, hookEvents))
		}
		events = append(events, event)
	}
	return events
}

// Identity stays the same while a hook's events, its secret, its place in the list or
// the value of its variable change. It may hold the URL.
func (h Hook) Identity() string { return string(h.Format) + " " + h.Address + h.AddressFrom.Name }

// URL reads the address. No error quotes it.
func (h Hook) URL() (u *url.URL, err error) {
	address := h.Address
	if h.AddressFrom != (Whereabouts{}) {
		if address, err = secretValue("its url", h.AddressFrom.Env, h.AddressFrom.File); err != nil {
			return nil, err
		}
	}
	if u, err = url.Parse(address); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("its url is not one line that starts with https:// or http://")
	}
	return u, nil
}

// Secret reads the secret, which is empty if the hook has none.
func (h Hook) Secret() (string, error) {
	if h.SecretFrom == (Whereabouts{}) {
		return "", nil
	}
	return secretValue("its secret", h.SecretFrom.Env, h.SecretFrom.File)
}

// hookFiles lists the files of the hooks' URLs and secrets.
func (p *Project) hookFiles() (paths []string) {
	for _, h := range p.Notify {
		paths = append(paths, h.AddressFrom.File, h.SecretFrom.File)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
