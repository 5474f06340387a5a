package registry

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

// How long a registry may take.
const (
	dialTimeout     = 10 * time.Second
	silenceTimeout  = 30 * time.Second // with no byte sent or received
	transferTimeout = 10 * time.Minute // for a whole push or pull
)

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

var dial dialFunc = (&net.Dialer{Timeout: dialTimeout}).DialContext

// newHTTPClient returns the client for one registry, and for wherever that sends
// it for tokens and blobs.
func newHTTPClient(registry string, dial dialFunc) *http.Client {
	transport := &http.Transport{
		Proxy:             http.ProxyFromEnvironment,
		DisableKeepAlives: true, // a transfer is a few requests, and then nothing is left open
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatient{conn}, nil
		},
	}
	return &http.Client{Transport: &retry.Transport{
		Base:   requireTLS{next: transport, local: isLoopback(registry)},
		Policy: whenBusy,
	}}
}

// whenBusy tries again after an answer of 429 or 5xx, but not after a timeout.
func whenBusy() retry.Policy {
	return &retry.GenericPolicy{
		Retryable: func(response *http.Response, err error) (bool, error) {
			return err == nil && (response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= 500), err
		},
		Backoff:  retry.DefaultBackoff,
		MaxWait:  3 * time.Second,
		MaxRetry: 3,
	}
}

// requireTLS lets plain HTTP through only from a registry on loopback to loopback.
type requireTLS struct {
	next  http.RoundTripper
	local bool
}

func (t requireTLS) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" || t.local && isLoopback(request.URL.Host) {
		return t.next.RoundTrip(request)
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return nil, fmt.Errorf("it leads to %s over plain HTTP, which is only for a registry on loopback", request.URL.Host)
}

// impatient is a connection that fails once it has been silent for too long.
type impatient struct{ net.Conn }

func (c impatient) Read(b []byte) (int, error) {
	c.extend()
	return c.Conn.Read(b)
}

func (c impatient) Write(b []byte) (int, error) {
	c.extend()
	return c.Conn.Write(b)
}

func (c impatient) extend() {
	_ = c.SetDeadline(time.Now().Add(silenceTimeout)) // if it is closed, the read or write says so
}
