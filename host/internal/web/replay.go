package web

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/replay"
)

// recording finds the answer to a request on the call's tape; see replay.Tape.Next.
func (c *Call) recording(req *request) (*replay.Recording, error) {
	return c.tape.Next(func(r replay.Recording) bool {
		if r.Tool != "" || !strings.EqualFold(cmp.Or(r.Method, http.MethodGet), req.method) {
			return false
		}
		recorded, err := parseTarget(nil, r.URL)
		return err == nil && sameURL(recorded.url, req.url)
	}, req.body)
}

// replay answers as if the server had, so a recording is held to the same quota,
// scrubbed of the same secrets, and followed if it redirects.
func (c *Call) replay(e abi.Event, req *request, r *replay.Recording) (abi.Reply, *request) {
	if r.Error != "" {
		return c.fail(e, errors.New(r.Error)), nil
	}
	resp := &http.Response{
		StatusCode: cmp.Or(r.Status, http.StatusOK), Header: http.Header{},
		Body: io.NopCloser(bytes.NewReader(r.Body)), ContentLength: -1,
	}
	for name, value := range r.Headers {
		resp.Header.Set(name, value)
	}
	resp.Header.Del("Content-Encoding") // recorders keep the header, but decode the body
	e.Captured = !req.onlyReads()
	return c.receive(e, req, resp)
}

// sameURL compares two URLs from parseTarget, whatever they escape and however
// they order the keys of their queries.
func sameURL(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && a.Host == b.Host &&
		slices.Equal(segments(a), segments(b)) && slices.Equal(parameters(a), parameters(b))
}

func segments(u *url.URL) []string {
	parts := strings.Split(u.EscapedPath(), "/")
	for i, part := range parts {
		parts[i] = unescaped(url.PathUnescape, part)
	}
	return parts
}

// parameters sorts a query by key. The values of one key keep their order, which
// servers heed. Unlike url.ParseQuery, it drops no pair as malformed.
func parameters(u *url.URL) (pairs [][2]string) {
	for pair := range strings.FieldsFuncSeq(u.RawQuery, func(c rune) bool { return c == '&' }) {
		key, value, _ := strings.Cut(pair, "=")
		pairs = append(pairs, [2]string{unescaped(url.QueryUnescape, key), unescaped(url.QueryUnescape, value)})
	}
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	return pairs
}

func unescaped(unescape func(string) (string, error), text string) string {
	if plain, err := unescape(text); err == nil {
		return plain
	}
	return text
}
