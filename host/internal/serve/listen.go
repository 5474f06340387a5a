package serve

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Listen opens an address for HTTP. Port 0 takes a free port. An address that is
// not loopback is refused unless hasToken says that callers can be told apart.
func Listen(ctx context.Context, address string, hasToken func() (bool, error)) (net.Listener, error) {
	address, err := checkAddress(address, hasToken)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another port, or port 0 for any free one", err)
	}
	return listener, nil
}

// checkAddress spells a loopback address so that no resolver has a say.
func checkAddress(address string, hasToken func() (bool, error)) (string, error) {
	name, port, err := net.SplitHostPort(address)
	switch {
	case err != nil || port == "":
		return "", fmt.Errorf("cannot serve on %.80q: give a host and a port, like 127.0.0.1:8080", address)
	case strings.EqualFold(name, "localhost"):
		return net.JoinHostPort("127.0.0.1", port), nil
	case isLoopback(name):
		return address, nil
	}
	if ok, err := hasToken(); ok || err != nil {
		return address, err
	}
	return "", fmt.Errorf("will not serve on %.80q: it is not a loopback address, and there is no token to know callers by; "+
		"make one with airlock token create NAME, or use 127.0.0.1:%.5s", address, port)
}

func isLoopback(name string) bool {
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}

// exposed reports whether other machines may reach an address.
func exposed(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && !tcp.IP.IsLoopback()
}
