package config

import (
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/textfile"
)

// Sandbox is what holds for all plugins. Its zero values are package host's defaults.
type Sandbox struct {
	Strict bool
	Memory int64
	Proxy  *url.URL
	CAFile string
}

func readSandbox(n *node) (s Sandbox) {
	n.fields(keys{
		"strict":  set(&s.Strict, readBool),
		"memory":  set(&s.Memory, readSize),
		"proxy":   set(&s.Proxy, readProxy),
		"ca_file": set(&s.CAFile, readPath),
	})
	return s
}

func readProxy(n *node) *url.URL {
	proxy, err := ParseProxy(readName(n))
	if err != nil {
		n.fail("%s: %v", n.name, err)
	}
	return proxy
}

// ParseProxy reads the address of a proxy. Its error does not quote it, since it
// may hold a password.
func ParseProxy(address string) (*url.URL, error) {
	proxy, err := url.Parse(address)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
		return nil, errors.New("a proxy is an http, https or socks5 URL, like http://proxy.example.com:3128")
	}
	return proxy, nil
}

// Options reads the CA file, whose authorities are trusted beside the system's.
func (s Sandbox) Options() (host.Options, error) {
	opts := host.Options{Strict: s.Strict, Memory: s.Memory, Proxy: s.Proxy}
	if s.CAFile == "" {
		return opts, nil
	}
	pem, err := readSmallFile(s.CAFile)
	if err != nil {
		return opts, err
	}
	if opts.RootCAs, err = x509.SystemCertPool(); err != nil {
		opts.RootCAs = x509.NewCertPool()
	}
	if !opts.RootCAs.AppendCertsFromPEM(pem) {
		return opts, fmt.Errorf(`%s has no certificate in PEM form, which starts with "-----BEGIN CERTIFICATE-----"`, s.CAFile)
	}
	return opts, nil
}

// readSmallFile reads a small file that a person may have saved in any encoding.
func readSmallFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	defer file.Close()
	return textfile.Read(path, file, 1)
}

// Placement says where a tool or scorer runs. Its zero values leave the choice
// to Airlock.
type Placement struct {
	Engine    host.Engine
	Isolation host.Isolation
	Snapshot  bool
}

// read reads a plugin's own keys, and those of its Placement.
func (p *Placement) read(n *node, own keys) (allKnown bool) {
	maps.Copy(own, keys{
		"engine":    set(&p.Engine, oneOf(host.Wazero, host.Wasmtime)),
		"isolation": set(&p.Isolation, oneOf(host.Inline, host.Process)),
		"snapshot":  set(&p.Snapshot, readBool),
	})
	allKnown = n.fields(own)
	if p.Engine == host.Wasmtime && p.Isolation == host.Inline {
		n.at("isolation").fail("wasmtime runs only in a worker: remove this line, or choose wazero")
	}
	return allKnown
}

func oneOf[T ~string](a, b T) func(*node) T {
	return func(n *node) T {
		choice := T(strings.ToLower(readText(n)))
		if choice != a && choice != b {
			n.want(string(a) + " or " + string(b))
		}
		return choice
	}
}

// readValues reads the config values that a tool can ask the host for.
func readValues(n *node) map[string]string {
	values := map[string]string{}
	for _, e := range n.mapping() {
		values[e.key.value] = readVerbatim(e.value)
	}
	return values
}
