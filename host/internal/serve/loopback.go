package serve

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Listen opens a loopback address for HTTP, and refuses any other. Port 0 takes
// a free port.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	address, err := loopbackAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another port, or port 0 for any free one", err)
	}
	return listener, nil
}

// loopbackAddress checks an address, and spells it so that no resolver has a say.
func loopbackAddress(address string) (string, error) {
	name, port, err := net.SplitHostPort(address)
	if err != nil || port == "" {
		return "", fmt.Errorf("cannot serve on %.80q: give a host and a port, like 127.0.0.1:8080", address)
	}
	if !isLoopback(name) {
		return "", fmt.Errorf("will not serve on %.80q: it is not a loopback address, and the server does not authenticate callers; use 127.0.0.1:%.5s", address, port)
	}
	if strings.EqualFold(name, "localhost") {
		name = "127.0.0.1"
	}
	return net.JoinHostPort(name, port), nil
}

func isLoopback(name string) bool {
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}

// checkLocal refuses what a web page from elsewhere can make a browser send,
// also by pointing its own name at this machine.
func checkLocal(r *http.Request) error {
	if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return fmt.Errorf("the Host %.80q is not a loopback address: connect to 127.0.0.1 or localhost", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		if u, err := url.Parse(origin); err != nil || !isLoopback(u.Hostname()) {
			return fmt.Errorf("the Origin %.80q is not on this machine", origin)
		}
	}
	return nil
}
