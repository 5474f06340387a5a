package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"
)

// Transport is how an upstream is spoken to.
type Transport string

// The transports of MCP.
const (
	Stdio      Transport = "stdio"
	Streamable Transport = "http"
	SSE        Transport = "sse"
)

// Launch says how to start or reach an upstream. Its values are as they were written,
// so that a command which starts no server needs none of their variables: see Resolve.
type Launch struct {
	// Transport is empty for a URL that may be of either kind.
	Transport Transport
	// Protocol is the version of MCP to ask for, or empty for the newest that both know.
	Protocol string

	Command string
	Args    []string
	Env     map[string]string
	EnvFile string
	// Cwd is relative to Dir, which is the project's folder.
	Cwd, Dir string

	URL     string
	Headers map[string]string
}

func (l *Launch) keys() keys {
	address, transport := set(&l.URL, readTemplate), set(&l.Transport, readTransport)
	return keys{
		"protocol": set(&l.Protocol, readProtocol),
		"command":  set(&l.Command, readTemplate),
		"args":     set(&l.Args, readTemplates),
		"env":      set(&l.Env, namedTemplates("a variable", isVariableName)),
		"envFile":  set(&l.EnvFile, readEnvFilePath),
		"cwd":      set(&l.Cwd, readTemplate),
		"headers":  set(&l.Headers, namedTemplates("a header", httpguts.ValidHeaderFieldName)),
		"url":      address, "serverUrl": address, "httpUrl": address,
		"type": transport, "transport": transport, "transportType": transport,
	}
}

// finish checks that the keys of the server n go together.
func (l *Launch) finish(key, n *node) {
	l.Dir = n.loader.dir
	switch {
	case slices.ContainsFunc(n.entries, func(e entry) bool { return e.value.failed }):
	case (l.Command == "") == (l.URL == ""):
		key.fail(`the server %.60q needs either a "command" to start or a "url" to reach`, key.value)
	case l.Command != "" && cmp.Or(l.Transport, Stdio) != Stdio:
		n.at("type").fail(`a server of type %q needs a "url", not a "command"`, l.Transport)
	case l.Command != "" && len(l.Headers) > 0:
		n.at("headers").fail(`"headers" go with a "url": give a command its secrets in "env"`)
	case l.Command != "":
		l.Transport = Stdio
	case l.Transport == Stdio:
		n.at("type").fail(`a server of type "stdio" needs a "command", not a "url"`)
	case !strings.Contains(l.URL, "${") && !isWebURL(l.URL):
		n.at("url").fail("%v", errNoWebURL)
	}
}

// errNoWebURL does not quote the URL, which may hold a key.
var errNoWebURL = errors.New(`"url" must be like https://example.com/mcp`)

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func isVariableName(name string) bool { return name != "" && !strings.ContainsAny(name, "=\x00") }

func readTransport(n *node) Transport {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(readText(n))) {
	case "stdio", "local":
		return Stdio
	case "http", "streamablehttp":
		return Streamable
	case "sse":
		return SSE
	}
	n.want("stdio, http or sse")
	return ""
}

func readProtocol(n *node) string {
	if known := mcp.SupportedProtocolVersions(); !slices.Contains(known, readText(n)) {
		n.want("one of " + strings.Join(known, ", "))
	}
	return readText(n)
}

// variable matches ${NAME} and ${NAME:-default}, either with a kind such as "env:".
var variable = regexp.MustCompile(`\$\{(\w+:)??([\w][\w.-]*)(:-[^}]*)?\}`)

func readTemplate(n *node) string { return checkTemplate(n, readText(n)) }

func checkTemplate(n *node, text string) string {
	for _, m := range variable.FindAllStringSubmatch(text, -1) {
		if m[1] != "" && m[1] != "env:" {
			n.fail("only an editor can fill in %.60s: write ${NAME}, and set that variable", m[0])
		}
	}
	return text
}

func readTemplates(n *node) []string {
	args := readArgs(n)
	for i, item := range n.list() {
		checkTemplate(item, args[i])
	}
	return args
}

func namedTemplates(what string, valid func(name string) bool) func(*node) map[string]string {
	return func(n *node) map[string]string {
		if n.entries == nil && n.value != "" && !n.null() { // mapping would quote it
			n.fail(`%s must be a mapping of "name: value"`, n.name)
		}
		values := map[string]string{}
		for _, e := range n.mapping() {
			if !valid(e.key.value) {
				e.key.fail("this cannot name %s", what)
			}
			values[e.key.value] = checkTemplate(e.value, readVerbatim(e.value))
		}
		return values
	}
}

func readEnvFilePath(n *node) string {
	r := resolver{dir: n.loader.dir}
	name := r.fill(readTemplate(n))
	if r.err != nil {
		n.fail("%v", r.err)
	}
	return n.loader.path(inHome(name))
}

// inHome replaces the ~ that starts a path.
func inHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return home + path[1:]
	}
	return path
}

// Resolve fills in the variables, adds EnvFile to Env, and makes Cwd absolute. It also
// returns what it took from the environment and that file, which may be secret.
func (l Launch) Resolve() (resolved Launch, taken []string, err error) {
	r := resolver{dir: l.Dir}
	env, err := readEnvFile(l.EnvFile)
	if err != nil {
		return Launch{}, nil, err
	}
	for _, value := range env {
		r.taken = append(r.taken, value)
	}
	resolved = Launch{
		Transport: l.Transport, Protocol: l.Protocol, Dir: l.Dir, Cwd: newLoader(l.Dir).path(inHome(r.fill(l.Cwd))),
		Command: inHome(r.fill(l.Command)), Env: env, URL: r.fill(l.URL), Headers: map[string]string{},
	}
	for _, arg := range l.Args {
		resolved.Args = append(resolved.Args, r.fill(arg))
	}
	for name, value := range l.Env {
		resolved.Env[name] = r.fill(value)
	}
	for name, value := range l.Headers {
		resolved.Headers[name] = strings.TrimSpace(r.fill(value))
	}
	if r.err == nil && l.URL != "" && !isWebURL(resolved.URL) {
		r.err = errNoWebURL
	}
	return resolved, r.taken, r.err
}

type resolver struct {
	dir   string
	taken []string
	err   error
}

func (r *resolver) fill(text string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		m := variable.FindStringSubmatch(reference)
		switch m[2] {
		case "workspaceFolder":
			return r.dir
		case "userHome":
			return strings.TrimSuffix(inHome("~/"), "/")
		}
		value, isSet := os.LookupEnv(m[2])
		if fallback, ok := strings.CutPrefix(m[3], ":-"); ok && value == "" {
			return fallback
		}
		if !isSet && r.err == nil {
			r.err = fmt.Errorf("the variable %[1]s is not set: set it, or write ${%[1]s:-default}", m[2])
		}
		r.taken = append(r.taken, value)
		return value
	})
}
