package serve

import (
	"crypto/tls"
	"fmt"
	"sync"
	"time"
)

// certificateAge is how long a certificate is used before its files are read again.
const certificateAge = time.Second

// certificate follows the files of server.http.tls, so that a renewal needs no restart.
type certificate struct {
	door door

	mu      sync.Mutex
	current *tls.Certificate
	read    time.Time
	fault   string // the last that was logged
}

// get keeps the certificate that it has while the files hold none, as between
// the writes of a renewal.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil && time.Since(c.read) < certificateAge {
		return c.current, nil
	}
	files := c.door.config().Server.HTTP
	loaded, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	switch c.read = time.Now(); {
	case err == nil:
		c.current, c.fault = &loaded, ""
	case c.current == nil:
		return nil, fmt.Errorf("server.http.tls, with %s and %s: %w", files.Cert, files.Key, err)
	case c.fault != err.Error():
		c.fault = err.Error()
		c.door.log.Error("keeping the old certificate", "error", err)
	}
	return c.current, nil
}

// tlsConfig returns nil if the server is to speak plain HTTP.
func (d door) tlsConfig() (*tls.Config, error) {
	if d.config().Server.HTTP.Cert == "" {
		return nil, nil
	}
	c := &certificate{door: d}
	_, err := c.get(nil)
	return &tls.Config{GetCertificate: c.get, MinVersion: tls.VersionTLS12}, err
}
