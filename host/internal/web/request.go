package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
)

const (
	maxURL         = 16 << 10
	maxHeaders     = 64 << 10 // of a request or a response
	maxRequestBody = 16 << 20
)

// refusal is an error for what no grant would allow, as opposed to a mistake.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errScheme   refusal = "only http and https can be granted"
	errUserinfo refusal = "a user name or password belongs in a header or a secret, not before the host"
)

func overLimit(what string, limit int64) error {
	return fmt.Errorf("%s over the limit of %s", what, abi.Size(limit))
}

// request is one hop, checked and normalised. What the rules see is what is sent.
type request struct {
	target
	method string
	header http.Header // the plugin's own, never a secret
	body   []byte
}

// target is where a request goes.
type target struct {
	url  *url.URL
	host host
	port uint16
}

func parseRequest(r abi.HTTPRequest) (req *request, err error) {
	req = new(request)
	if req.method, err = parseMethod(cmp.Or(r.Method, http.MethodGet)); err != nil {
		return nil, err
	}
	if req.target, err = parseTarget(nil, r.URL); err != nil {
		return nil, err
	}
	if req.header, err = parseHeaders(r.Headers); err != nil {
		return nil, err
	}
	if len(r.Body) > maxRequestBody {
		return nil, overLimit("the request's body is", maxRequestBody)
	}
	// The body may be the guest's memory, and a transport may read it late.
	req.body = bytes.Clone(r.Body)
	return req, nil
}

var (
	unsafeInPath  = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@\[\]%/-]+`)
	unsafeInQuery = regexp.MustCompile(`[^!-~]+`)
)

// parseTarget reads a URL, which may be relative if there is a base.
func parseTarget(base *url.URL, text string) (t target, err error) {
	if len(text) > maxURL {
		return target{}, overLimit("the URL is", maxURL)
	}
	u, err := url.Parse(text)
	if err != nil {
		return target{}, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	}
	// Left to itself, package url would escape the path anew, and turn %2F into /.
	u.RawPath = unsafeInPath.ReplaceAllStringFunc(u.RawPath, url.PathEscape)
	if base != nil {
		u = base.ResolveReference(u)
	}
	if t.host, t.port, err = destination(u); err != nil {
		return target{}, err
	}
	t.url = &url.URL{
		Scheme: u.Scheme, Host: t.host.String(), Path: cmp.Or(u.Path, "/"), RawPath: u.RawPath,
		RawQuery: unsafeInQuery.ReplaceAllStringFunc(u.RawQuery, url.PathEscape),
	}
	if t.port != defaultPorts[u.Scheme] {
		t.url.Host += fmt.Sprint(":", t.port)
	}
	return t, nil
}

func destination(u *url.URL) (h host, port uint16, err error) {
	port = defaultPorts[u.Scheme]
	switch {
	case u.Scheme != "" && port == 0:
		return host{}, 0, errScheme
	case u.Scheme == "" || u.Host == "":
		return host{}, 0, errors.New("the URL must start with http:// or https:// and a host")
	case u.User != nil:
		return host{}, 0, errUserinfo
	}
	name, portText, _ := cutPort(u.Host)
	if h, err = parseHost(name); err == nil && portText != "" {
		port, err = parsePort(portText)
	}
	return h, port, err
}

// withoutUserinfo makes a URL that could not be used fit for a trace.
func withoutUserinfo(text string) string {
	if len(text) > maxURL {
		return "(a long URL)"
	}
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return text
	}
	if scheme, _, ok := strings.Cut(text[:at], "//"); ok {
		return scheme + "//" + text[at+1:]
	}
	return text[at+1:]
}

// onlyReads reports whether a dry run may send the request.
func (r *request) onlyReads() bool {
	return (r.method == http.MethodGet || r.method == http.MethodHead) && len(r.body) == 0 && !r.overridesMethod()
}

// redirected is the request that follows a redirect, as in the Fetch standard.
func (r *request) redirected(status int, to target) *request {
	next := &request{to, r.method, r.header.Clone(), r.body}
	if status == http.StatusSeeOther && r.method != http.MethodHead || status < http.StatusSeeOther && r.method == http.MethodPost {
		next.method, next.body = http.MethodGet, nil
		maps.DeleteFunc(next.header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Content-") })
	}
	if to.url.Scheme != r.url.Scheme || to.url.Host != r.url.Host {
		next.header.Del("Authorization")
		next.header.Del("Cookie")
	}
	return next
}
