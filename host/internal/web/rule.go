package web

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// CheckRule says what is wrong with a rule, if anything. A rule is
//
//	[METHOD[,METHOD] ][http(s)://]HOST[:PORT|:*][/PATH[*]]
//
// HOST is a name, *.example.com (its subdomains), * (any public host),
// localhost, an IPv4 or [IPv6] address, or a CIDR range. Without a port, a name
// means ports 80 and 443, or that of the scheme; localhost, an address or a
// range means any port. A path is exact unless it ends in *.
func CheckRule(rule string) error {
	_, err := parseRules([]string{rule})
	return err
}

func parseRules(texts []string) (rules, error) {
	var all rules
	for _, text := range texts {
		r, err := parseRule(text)
		if err != nil {
			return nil, fmt.Errorf(`HTTP rule %q: %w (a rule is like api.example.com, localhost:8080 or "GET https://*.example.com/v1/*")`, text, err)
		}
		all = append(all, r)
	}
	return all, nil
}

func parseRule(text string) (r rule, err error) {
	text = strings.TrimSpace(text)
	if i := strings.LastIndexFunc(text, unicode.IsSpace); i >= 0 {
		if r.methods, err = parseMethods(text[:i]); err != nil {
			return rule{}, err
		}
		text = strings.TrimSpace(text[i:])
	}
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		if r.scheme, text = strings.ToLower(scheme), rest; defaultPorts[r.scheme] == 0 {
			return rule{}, errScheme
		}
	}
	authority, path := cutPath(text)
	if r.site, err = parseSite(authority, r.scheme); err != nil {
		return rule{}, err
	}
	r.path, r.prefix, err = parsePath(path)
	return r, err
}

// Methods have no dots, so that two hosts on one line are not read as a rule.
var validMethod = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]{0,31}$`)

func parseMethods(list string) (methods []string, err error) {
	for word := range strings.SplitSeq(list, ",") {
		method, err := parseMethod(strings.TrimSpace(word))
		if err != nil {
			return nil, err
		}
		methods = append(methods, method)
	}
	return methods, nil
}

func parseMethod(text string) (string, error) {
	if !validMethod.MatchString(text) {
		return "", fmt.Errorf("%q is not an HTTP method", text)
	}
	method := strings.ToUpper(text)
	if method == "CONNECT" || method == "TRACE" || method == "TRACK" {
		return "", refusal(method + " cannot be granted")
	}
	return method, nil
}

var rangeLength = regexp.MustCompile(`^/[0-9]+(:[^/]*)?(/|$)`)

// cutPath splits a rule where its path starts. A number straight after an
// address is the length of a range, not a path.
func cutPath(text string) (authority, path string) {
	i := strings.IndexByte(text, '/')
	if i < 0 {
		return text, ""
	}
	if _, err := netip.ParseAddr(strings.Trim(text[:i], "[]")); err == nil {
		i += len(strings.TrimSuffix(rangeLength.FindString(text[i:]), "/"))
	}
	return text[:i], text[i:]
}

// parseSite reads HOST[:PORT|:*]. The scheme may be empty.
func parseSite(text, scheme string) (s site, err error) {
	if strings.Contains(text, "@") {
		return site{}, errUserinfo
	}
	name, port, hasPort := cutPort(text)
	if strings.Contains(port, "/") { // the colon belongs to an IPv6 range
		name, hasPort = text, false
	}
	if s, err = parseHosts(name); err != nil {
		return site{}, err
	}
	switch {
	case port == "*", !hasPort && (s.addrs.IsValid() || s.name == localhost):
	case hasPort:
		s.ports = make([]uint16, 1)
		s.ports[0], err = parsePort(port)
	case scheme != "":
		s.ports = []uint16{defaultPorts[scheme]}
	default:
		s.ports = webPorts
	}
	return s, err
}

// parseHosts reads the HOST of a rule.
func parseHosts(text string) (site, error) {
	name, wild := strings.CutPrefix(text, "*.")
	switch {
	case text == "":
		return site{}, errors.New("it has no host")
	case text == "*":
		return site{name: text}, nil
	case strings.Contains(name, "*"):
		return site{}, errors.New("* in a host must stand alone, or first and before a dot")
	case strings.Contains(text, "/"):
		return parseRange(text)
	case strings.Contains(text, ":") && text[0] != '[':
		return site{}, errors.New("it may have one port, and an IPv6 address needs brackets, as in [::1]")
	}
	h, err := parseHost(name)
	switch {
	case err != nil:
		return site{}, err
	case wild && h.addr.IsValid():
		return site{}, errors.New("write several addresses as a range, as in 10.0.0.0/8")
	case wild:
		return site{name: "*." + h.name}, nil
	}
	return site{name: h.name, addrs: netip.PrefixFrom(h.addr, h.addr.BitLen())}, nil
}

func parseRange(text string) (site, error) {
	addr, bits, _ := strings.Cut(text, "/")
	addrs, err := netip.ParsePrefix(strings.Trim(addr, "[]") + "/" + bits)
	switch {
	case err != nil:
		return site{}, fmt.Errorf("%q is not a range such as 10.0.0.0/8", text)
	case addrs.Addr().Is4In6():
		return site{}, errors.New("write a range of IPv4 addresses in IPv4 form")
	case addrs != addrs.Masked():
		return site{}, fmt.Errorf("write %s for the whole range, or put a port before a path that starts with a number", addrs.Masked())
	}
	return site{addrs: addrs}, nil
}

// parsePath reads [/PATH[*]]. It returns no path when any will do.
func parsePath(text string) (path string, prefix bool, err error) {
	if text == "" || text == "/*" {
		return "", false, nil
	}
	text, prefix = strings.CutSuffix(text, "*")
	if strings.ContainsAny(text, "*?#") {
		return "", false, errors.New("its path may have * only at the end, and no ? or #")
	}
	if !plainPath(text) {
		return "", false, errors.New(`its path is ambiguous: leave out dot segments, //, ;, \ and escaped punctuation`)
	}
	path, err = url.PathUnescape(text)
	return path, prefix, err
}
