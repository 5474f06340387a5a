package web

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// webPorts are those that a name without a port stands for.
var webPorts = []uint16{80, 443}

// site is a set of hosts and ports. It has a name or addrs.
type site struct {
	name  string // exact, or "*.example.com", or "*"
	addrs netip.Prefix
	ports []uint16 // nil is any
}

func (s site) has(h host, port uint16) bool { return s.hasHost(h) && s.hasPort(port) }

func (s site) hasPort(port uint16) bool { return s.ports == nil || slices.Contains(s.ports, port) }

func (s site) hasHost(h host) bool {
	switch {
	case s.addrs.IsValid():
		return s.addrs.Contains(h.addr)
	case s.name == "*":
		return !h.private()
	case s.name[0] == '*':
		return strings.HasSuffix(h.name, s.name[1:])
	}
	return s.name == h.name
}

// overlaps reports whether some host and port is in both sites.
func (s site) overlaps(o site) bool {
	// Two sets of hosts are apart or nested, so one member of each settles it. A
	// wildcard serves as a name of its own set.
	hosts := s.hasHost(host{o.name, o.addrs.Addr()}) || o.hasHost(host{s.name, s.addrs.Addr()})
	return hosts && (s.ports == nil || slices.ContainsFunc(s.ports, o.hasPort))
}

// rule is a set of requests. A part that is empty allows any.
type rule struct {
	site
	methods []string
	scheme  string
	path    string // unescaped
	prefix  bool   // the path ended in *
}

// allows reports whether the rule has the request, were it made to h.
func (r rule) allows(req *request, h host) bool {
	return r.has(h, req.port) && (r.scheme == "" || r.scheme == req.url.Scheme) && r.allowsMethod(req) && r.allowsPath(req)
}

func (r rule) allowsMethod(req *request) bool {
	return r.methods == nil || slices.Contains(r.methods, req.method) && !req.overridesMethod()
}

func (r rule) allowsPath(req *request) bool {
	if r.path == "" {
		return true
	}
	rest, ok := strings.CutPrefix(req.url.Path, r.path)
	return ok && (r.prefix || rest == "") && plainPath(req.url.EscapedPath()) && !req.overridesPath()
}

var (
	escapedSeparator = regexp.MustCompile(`(?i)%2[ef]`)
	// ambiguous finds, in an unescaped path, what some server would read as a
	// separator, an end, a further escape, or a step to another folder.
	ambiguous = regexp.MustCompile(`[\\;%?#[:cntrl:]]|//|/[. +]*\.[. +]*(/|$)`)
)

// plainPath reports whether every server takes an escaped path to mean the same.
func plainPath(escaped string) bool {
	path, err := url.PathUnescape(escaped)
	if err != nil || !utf8.ValidString(path) || escapedSeparator.MatchString(escaped) {
		return false
	}
	// NFKC turns look-alikes, such as a full-width dot, into the real thing.
	return !ambiguous.MatchString(norm.NFKC.String(path))
}

type rules []rule

func (rs rules) allow(req *request, h host) bool {
	return slices.ContainsFunc(rs, func(r rule) bool { return r.allows(req, h) })
}

// reachable keeps the addresses of the request's host that it may be sent to.
func (rs rules) reachable(req *request, addrs []netip.Addr) []netip.Addr {
	return slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool {
		return !req.host.literal() && !public(addr) && !rs.allow(req, host{addr: addr})
	})
}

// missing writes a rule for a request that was denied. Where the operator has
// narrowed the host by method or path, it is as narrow.
func (rs rules) missing(req *request) string {
	wide := ruleFor(req.host, req.port)
	narrow := req.method + " " + wide + cmp.Or(req.url.EscapedPath(), "/")
	narrowed := slices.ContainsFunc(rs, func(r rule) bool { return r.has(req.host, req.port) && (r.methods != nil || r.path != "") })
	if r, err := parseRule(narrow); narrowed && err == nil && !r.prefix && r.allows(req, req.host) {
		return narrow
	}
	return wide
}

// ruleFor writes the rule that grants a host and port, and little else.
func ruleFor(h host, port uint16) string {
	if !h.literal() && slices.Contains(webPorts, port) {
		return h.String()
	}
	return fmt.Sprintf("%s:%d", h, port)
}
