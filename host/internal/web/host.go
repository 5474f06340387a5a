package web

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	localhost = "localhost"
	maxName   = 253
)

// host is a name or an address, in its one normal spelling.
type host struct {
	name string // in lower-case ASCII, without a trailing dot
	addr netip.Addr
}

var (
	// Names in real use have underscores, and hyphens where IDNA forbids them.
	idnaLookup = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	validName  = regexp.MustCompile(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)
	// Some resolvers and proxies read a name that ends in a number as an address.
	numericName = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
)

// parseHost reads a name, an IPv4 address, or an IPv6 address in brackets.
func parseHost(text string) (host, error) {
	if utf8.RuneCountInString(text) > maxName+len(".") {
		return host{}, fmt.Errorf("the host is over the limit of %d characters", maxName)
	}
	if inner, ok := strings.CutPrefix(text, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		addr, err := netip.ParseAddr(inner)
		if err != nil || !closed || !addr.Is6() || addr.Zone() != "" {
			return host{}, fmt.Errorf("%q is not an IPv6 address without a zone", text)
		}
		return host{addr: addr.Unmap()}, nil
	}
	name, err := idnaLookup.ToASCII(text)
	name = strings.TrimSuffix(name, ".")
	if err != nil || !utf8.ValidString(text) || len(name) > maxName || !validName.MatchString(name) {
		return host{}, fmt.Errorf("%q is not a host name", text)
	}
	if addr, err := netip.ParseAddr(name); err == nil {
		return host{addr: addr}, nil
	}
	if numericName.MatchString(name) {
		return host{}, fmt.Errorf("%q is neither a name nor an address of four decimal numbers", text)
	}
	return host{name: name}, nil
}

// String writes the host as it stands in a URL or a rule.
func (h host) String() string {
	switch {
	case h.addr.Is6():
		return "[" + h.addr.String() + "]"
	case h.addr.Is4():
		return h.addr.String()
	}
	return h.name
}

// literal reports whether the host says where it is without the help of DNS.
func (h host) literal() bool { return h.addr.IsValid() || h.name == localhost }

func (h host) loopback() bool { return h.addr.IsLoopback() || h.name == localhost }

// private reports whether the host's spelling shows that it is not public.
func (h host) private() bool {
	if h.addr.IsValid() {
		return !public(h.addr)
	}
	return h.name == localhost || strings.HasSuffix(h.name, "."+localhost)
}

// cutPort splits HOST[:PORT].
func cutPort(text string) (host, port string, found bool) {
	i := strings.LastIndexByte(text, ':')
	if i <= strings.LastIndexByte(text, ']') {
		return text, "", false
	}
	return text[:i], text[i+1:], true
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("the port must be a number from 1 to 65535")
	}
	return uint16(port), nil
}

// defaultPorts has the schemes that can be granted.
var defaultPorts = map[string]uint16{"http": 80, "https": 443}
