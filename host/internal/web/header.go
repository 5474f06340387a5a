package web

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// headerSet holds header names in lower case.
type headerSet []string

var (
	// Forbidden headers, and Proxy-*, change where a request goes or where it ends.
	forbiddenHeaders = headerSet{"host", "transfer-encoding", "upgrade"}
	// Managed headers are the host's business. Client libraries set them out of
	// habit, so a plugin's are dropped without complaint.
	managedHeaders = headerSet{"accept-encoding", "connection", "content-length", "expect", "keep-alive", "te", "trailer"}
	// Reshaping headers could slice or re-encode the echo of a secret.
	reshapingHeaders = headerSet{"range", "if-range", "request-range", "accept-charset"}
	// Some servers obey these in place of the request's own method or path.
	methodHeaders = headerSet{"x-http-method-override", "x-http-method", "x-method-override"}
	pathHeaders   = headerSet{"x-original-url", "x-rewrite-url"}
)

// foldHeader spells a name as CGI servers see it: to them, _ is the same as -.
func foldHeader(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

func (s headerSet) has(name string) bool { return slices.Contains(s, foldHeader(name)) }

func (s headerSet) anyIn(h http.Header) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(h)), s.has)
}

func (s headerSet) removeFrom(h http.Header) {
	maps.DeleteFunc(h, func(name string, _ []string) bool { return s.has(name) })
}

func checkHeaderName(name string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return fmt.Errorf("%q is not a valid header name", name)
	}
	if forbiddenHeaders.has(name) || strings.HasPrefix(foldHeader(name), "proxy-") {
		return refusal("the " + name + " header cannot be set")
	}
	return nil
}

func parseHeaders(given map[string]string) (http.Header, error) {
	size := 0
	for name, value := range given {
		if size += len(name) + len(value) + len(": \r\n"); size > maxHeaders {
			return nil, overLimit("the request's headers are", maxHeaders)
		}
	}
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := checkHeaderName(name); err != nil {
			return nil, err
		}
		if !httpguts.ValidHeaderFieldValue(given[name]) {
			return nil, fmt.Errorf("the %s header has a line break or another control character", name)
		}
		header.Add(name, given[name])
	}
	managedHeaders.removeFrom(header)
	return header, nil
}

// overridesMethod reports whether the request asks to be taken for another
// method, by a header or by the _method parameter of many web frameworks.
func (r *request) overridesMethod() bool {
	for pair := range strings.FieldsFuncSeq(r.url.RawQuery, func(c rune) bool { return c == '&' || c == ';' }) {
		key, _, _ := strings.Cut(pair, "=")
		if key, _ = url.QueryUnescape(key); strings.EqualFold(key, "_method") {
			return true
		}
	}
	return methodHeaders.anyIn(r.header)
}

func (r *request) overridesPath() bool { return pathHeaders.anyIn(r.header) }
