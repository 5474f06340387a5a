package config

import (
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/model"
)

// Model is one entry of "models", with its defaults filled in.
type Model struct {
	model.Model
	// KeyEnv or KeyFile says where the key is. An endpoint may need none.
	KeyEnv, KeyFile string
}

// Key fetches the model's key.
func (m *Model) Key() (string, error) {
	if m.KeyEnv == "" && m.KeyFile == "" {
		return "", nil
	}
	return secretValue("the key of model "+m.Name, m.KeyEnv, m.KeyFile)
}

// DefaultBudget bounds a run whose project sets no budget.
var DefaultBudget = model.Usage{Tokens: 5_000_000, Cost: 5}

const maxMoney = 1e6

func readBudget(n *node) model.Usage {
	b := DefaultBudget
	n.fields(keys{
		"tokens": set(&b.Tokens, countIn[int64](0, 1e15)),
		"cost":   set(&b.Cost, readMoney),
	})
	return b
}

func readMoney(n *node) float64 {
	n.value = strings.TrimPrefix(strings.TrimSpace(n.value), "$")
	return numberUpTo(maxMoney)(n)
}

func readModels(n *node) map[string]*Model {
	models := map[string]*Model{}
	for _, e := range n.mapping() {
		models[e.key.value] = readModel(e.key, e.value)
	}
	return models
}

var vendorURLs = map[model.API]string{model.Anthropic: "https://api.anthropic.com/v1", model.OpenAI: "https://api.openai.com/v1"}

func readModel(key, n *node) *Model {
	m := &Model{Model: model.Model{Name: readName(key), MaxTokens: 4096, Timeout: 2 * time.Minute, Retries: 3, Concurrency: 8}}
	allKnown := n.fields(keys{
		"api":         set(&m.API, oneOf(model.Anthropic, model.OpenAI)),
		"url":         set(&m.URL, readEndpoint),
		"model":       set(&m.ID, readName),
		"key":         m.readKey,
		"price":       set(&m.Price, readPrice),
		"max_tokens":  set(&m.MaxTokens, countIn[int64](1, math.MaxInt32)),
		"timeout":     set(&m.Timeout, readTimeout),
		"retries":     set(&m.Retries, countIn(0, 10)),
		"concurrency": set(&m.Concurrency, countIn(1, 1000)),
	})
	switch {
	case !allKnown:
	case n.get("api") == nil:
		key.fail(`model %.60q has no "api": add "anthropic", or "openai" for any endpoint that speaks its format`, m.Name)
	case n.get("model") == nil:
		key.fail(`model %.60q has no "model": add the name that the endpoint knows it by`, m.Name)
	case n.get("url") == nil && n.get("key") == nil:
		key.fail(`model %.60q has neither "key" nor "url": add "key: {env: NAME}", or the address of your own server`, m.Name)
	case n.get("price") == nil && !n.at("url").failed && !m.Local():
		key.fail(`model %.60q has no "price", so no budget could hold its cost: add "price: {input: 3, output: 15}", in dollars a million tokens (0 if it is free)`, m.Name)
	}
	if m.URL == "" {
		m.URL = vendorURLs[m.API]
	}
	return m
}

// variableName leaves out "-", which most keys have.
var variableName = regexp.MustCompile(`^\w+$`)

// readKey quotes nothing of what it is given, which may be the key itself.
func (m *Model) readKey(n *node) {
	if len(n.entries) > 0 && !n.fields(keys{"env": set(&m.KeyEnv, readText), "file": set(&m.KeyFile, readPath)}) {
		return
	}
	if (m.KeyEnv == "") == (m.KeyFile == "") || m.KeyEnv != "" && !variableName.MatchString(m.KeyEnv) {
		n.fail(`"key" says where the key is, and never holds it: write {env: NAME} or {file: PATH}`)
	}
}

func readPrice(n *node) (p model.Price) {
	if n.fields(keys{"input": set(&p.Input, readMoney), "output": set(&p.Output, readMoney)}) && (n.get("input") == nil || n.get("output") == nil) {
		n.fail(`"price" needs both "input" and "output", in dollars a million tokens (0 if it is free)`)
	}
	return p
}

// readEndpoint takes the base of an API, with or without its /v1, or one of its
// full addresses.
func readEndpoint(n *node) string {
	u, err := url.Parse(readText(n))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		n.fail("%s must be like http://127.0.0.1:11434/v1, with no password or query", n.name)
		return ""
	}
	path := strings.TrimRight(u.EscapedPath(), "/")
	for _, operation := range []string{"/chat/completions", "/embeddings", "/messages"} {
		if base, ok := strings.CutSuffix(path, operation); ok {
			return fmt.Sprintf("%s://%s%s", u.Scheme, u.Host, base)
		}
	}
	if path == "" {
		path = "/v1"
	}
	return fmt.Sprintf("%s://%s%s", u.Scheme, u.Host, path)
}

// Local reports whether the model runs on this machine.
func (m *Model) Local() bool {
	u, _ := url.Parse(m.URL) // readEndpoint has checked it
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
