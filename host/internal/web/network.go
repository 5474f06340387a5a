package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"
)

const (
	maxTransports = 64
	maxIdle       = 8 // connections of one transport
	idleTimeout   = 30 * time.Second
	// connectTimeout ends a dial or a handshake, which may outlive its request.
	connectTimeout = 30 * time.Second
	// fallbackTimeout is how long an address gets when another is left to try.
	fallbackTimeout = 2 * time.Second
)

// network resolves names and keeps connections. It has a transport for each set
// of addresses, which dials no others. So a request can reuse a connection only
// to an address that was checked for that very request.
type network struct {
	proxy  *url.URL
	roots  *x509.CertPool
	lookup func(ctx context.Context, network, name string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)

	mu         sync.Mutex
	transports map[string]*http.Transport
}

func newNetwork(proxy *url.URL, roots *x509.CertPool) *network {
	dialer := &net.Dialer{Timeout: connectTimeout}
	return &network{
		proxy: proxy, roots: roots, lookup: net.DefaultResolver.LookupNetIP, dial: dialer.DialContext,
		transports: map[string]*http.Transport{},
	}
}

func (n *network) proxies(h host) bool { return n.proxy != nil && !h.loopback() }

// resolve returns at least one address.
func (n *network) resolve(ctx context.Context, h host) (addrs []netip.Addr, err error) {
	switch {
	case h.addr.IsValid():
		return []netip.Addr{h.addr}, nil
	case h.name == localhost:
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	found, err := n.lookup(ctx, "ip", h.name)
	if len(found) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s has no address", h))
	}
	for _, addr := range found {
		addrs = append(addrs, addr.Unmap().WithZone(""))
	}
	return addrs, nil
}

// direct returns a transport that connects only to these addresses.
func (n *network) direct(addrs []netip.Addr, port uint16) *http.Transport {
	key := fmt.Sprint(slices.SortedFunc(slices.Values(addrs), netip.Addr.Compare), port)
	return n.transport(key, nil, func(ctx context.Context, _, _ string) (net.Conn, error) {
		return n.dialFirst(ctx, addrs, port)
	})
}

// proxied returns a transport that connects only to the proxy.
func (n *network) proxied() *http.Transport {
	return n.transport("proxy", n.proxy, n.dial)
}

func (n *network) transport(key string, proxy *url.URL, dial func(context.Context, string, string) (net.Conn, error)) *http.Transport {
	n.mu.Lock()
	defer n.mu.Unlock()
	if t, ok := n.transports[key]; ok {
		return t
	}
	if len(n.transports) >= maxTransports {
		n.dropAll()
	}
	n.transports[key] = &http.Transport{
		Proxy:                  http.ProxyURL(proxy),
		DialContext:            dial,
		TLSClientConfig:        &tls.Config{RootCAs: n.roots},
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaders,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdle,
		IdleConnTimeout:        idleTimeout,
	}
	return n.transports[key]
}

// dialFirst connects to the first address that answers.
func (n *network) dialFirst(ctx context.Context, addrs []netip.Addr, port uint16) (net.Conn, error) {
	var first error
	for i, addr := range addrs {
		timeout := fallbackTimeout
		if i == len(addrs)-1 {
			timeout = connectTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, timeout)
		conn, err := n.dial(attempt, "tcp", netip.AddrPortFrom(addr, port).String())
		cancel()
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (n *network) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dropAll()
}

func (n *network) dropAll() {
	for _, t := range n.transports {
		t.CloseIdleConnections()
	}
	clear(n.transports)
}
