package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// minSecret is the length below which scrubbing would mangle ordinary text, and
// so give the value away.
const minSecret = 8

// Secret is a header that the host adds to requests, and the plugin never sees.
// The plugin can still use it, for any request to Host that the rules allow.
type Secret struct {
	// Host is HOST[:PORT] as in a rule, but not a lone *.
	Host string
	// Header is Authorization when empty. Its value is Prefix+Value.
	Header, Prefix string
	// Value is printable ASCII, and at least 8 characters. White space around it,
	// such as a file's last newline, is dropped.
	Value string
	// Missing says why there is no Value. A request that would carry it is refused.
	Missing string
}

// CheckSecret says what is wrong with a secret, apart from its Value.
func CheckSecret(s Secret, rules []string) error {
	parsed, err := parseRules(rules)
	if err != nil {
		return err
	}
	_, err = bind(s, parsed)
	return s.explain(err)
}

func (s Secret) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the secret for %q: %w", s.Host, err)
}

// binding is a checked Secret.
type binding struct {
	site
	header, prefix, value, missing string
}

func bindAll(secrets []Secret, granted rules) (all []binding, err error) {
	for _, s := range secrets {
		b, err := bind(s, granted)
		if err == nil {
			err = cmp.Or(b.checkValue(), b.checkClash(all))
		}
		if err != nil {
			return nil, s.explain(err)
		}
		all = append(all, b)
	}
	return all, nil
}

func bind(s Secret, granted rules) (b binding, err error) {
	b = binding{header: cmp.Or(s.Header, "Authorization"), prefix: s.Prefix, value: strings.TrimSpace(s.Value)}
	if b.value == "" {
		b.missing = s.Missing
	}
	if _, path := cutPath(s.Host); path != "" || strings.Contains(s.Host, " ") {
		return b, errors.New("give only a host and perhaps a port, like api.example.com or localhost:8080")
	}
	if b.site, err = parseSite(s.Host, ""); err != nil {
		return b, err
	}
	switch {
	case b.name == "*":
		return b, errors.New("it would be sent to anyone: name its host, like api.example.com")
	case !slices.ContainsFunc(granted, func(r rule) bool { return r.overlaps(b.site) }):
		return b, fmt.Errorf("no HTTP rule grants that host and port: add the rule %s", s.Host)
	case managedHeaders.has(b.header):
		return b, fmt.Errorf("the %s header cannot be set", b.header)
	case !printable(b.prefix):
		return b, errors.New("its prefix must be printable ASCII on one line")
	}
	return b, checkHeaderName(b.header)
}

func (b binding) checkValue() error {
	switch {
	case b.missing != "":
		return nil
	case b.value == "":
		return errors.New("its value is empty")
	case len(b.value) < minSecret:
		return fmt.Errorf("its value has fewer than %d characters, too few to scrub from responses", minSecret)
	case !printable(b.value):
		return errors.New("its value must be printable ASCII on one line")
	}
	return nil
}

func (b binding) checkClash(others []binding) error {
	for _, o := range others {
		if foldHeader(o.header) == foldHeader(b.header) && o.overlaps(b.site) {
			return fmt.Errorf("another secret already sets the %s header for that host", b.header)
		}
	}
	return nil
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' })
}

// secretsFor lists the secrets that are bound to a request's host.
func (c *Client) secretsFor(req *request) []binding {
	return slices.DeleteFunc(slices.Clone(c.secrets), func(b binding) bool { return !b.has(req.host, req.port) })
}

// mayCarrySecrets reports whether the way to the server is encrypted, or the
// operator has shown that it need not be.
func (c *Client) mayCarrySecrets(req *request) bool {
	return req.url.Scheme == "https" || req.host.literal() && req.host.private() ||
		slices.ContainsFunc(c.rules, func(r rule) bool { return r.scheme == "http" && r.allows(req, req.host) })
}

// missingSecret says why a request cannot be sent with its secrets, if it cannot.
func (c *Client) missingSecret(req *request) string {
	for _, b := range c.secrets {
		if b.missing != "" && b.has(req.host, req.port) && c.mayCarrySecrets(req) {
			return b.missing
		}
	}
	return ""
}

// headerFor makes the headers that go on the wire for one hop.
func (c *Client) headerFor(req *request) http.Header {
	header := req.header.Clone()
	if header.Get("User-Agent") == "" {
		header.Set("User-Agent", "airlock")
	}
	secrets := c.secretsFor(req)
	if len(secrets) > 0 {
		reshapingHeaders.removeFrom(header)
	}
	for _, b := range secrets {
		headerSet{foldHeader(b.header)}.removeFrom(header)
		if c.mayCarrySecrets(req) {
			header.Set(b.header, b.prefix+b.value)
		}
	}
	header.Set("Accept-Encoding", "gzip")
	if header.Get("Range") != "" { // a slice of a gzip stream cannot be read
		header.Set("Accept-Encoding", "identity")
	}
	return header
}
