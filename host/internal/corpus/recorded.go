package corpus

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/textfile"
)

// entry is one object of a list in a case. Its keys are in lower case.
type entry map[string]json.RawMessage

// readEntries reads a list of objects, or one alone. It is foreign unless some
// object has one of the keys in marks.
func readEntries[T any](value json.RawMessage, example string, marks []string, read func(entry) (T, error)) ([]T, error) {
	if string(value) == "null" {
		return nil, nil
	}
	items := oneOrMany(value)
	entries := make([]entry, len(items))
	marked := len(items) == 0
	for i, item := range items {
		if item[0] == '{' {
			entries[i] = entry{}
			for quoted, value := range members(item) {
				name := strings.ToLower(strings.TrimSpace(unquoted(quoted)))
				entries[i][name], marked = bytes.Clone(value), marked || slices.Contains(marks, name)
			}
		}
	}
	if !marked {
		return nil, foreign{errors.New("must be a list like " + example)}
	}
	var list []T
	for i, e := range entries {
		each, err := read(e)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		list = append(list, each)
	}
	return list, nil
}

// only refuses other keys than those listed.
func (e entry) only(valid ...string) error {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if !slices.Contains(valid, name) {
			return fmt.Errorf("unknown key %.60q %s", name, textfile.Hint(name, valid))
		}
	}
	return nil
}

// text stores the value of a key, if there is one.
func (e entry) text(key string, into *string) error {
	if e[key] != nil && json.Unmarshal(e[key], into) != nil {
		return fmt.Errorf("%q must be text", key)
	}
	return nil
}

// body returns text as its bytes, and other JSON as it is.
func (e entry) body(key string) (body []byte, isJSON bool) {
	var text string
	if bytes.HasPrefix(e[key], []byte(`"`)) && json.Unmarshal(e[key], &text) == nil {
		return []byte(text), false
	}
	return e[key], e[key] != nil
}

func setRecorded(r *record, value json.RawMessage) (err error) {
	const example = `[{"http": "GET https://example.com/", "body": "..."}, {"tool": "geo", "result": {...}}]`
	if r.Recorded, err = readEntries(value, example, []string{"http", "tool"}, readRecording); r.Recorded != nil {
		r.recorded = value
	}
	if _, alien := errors.AsType[foreign](err); alien && bytes.Contains(value, []byte(`"url":`)) {
		return foreign{errors.New(`has "url" in place of "http": write it like "http": "GET https://example.com/"`)}
	}
	return err
}

func readRecording(e entry) (rec host.Recording, err error) {
	if err := e.text("error", &rec.Error); err != nil {
		return rec, err
	}
	for _, reply := range []string{"status", "headers", "body", "body_base64", "result"} {
		if rec.Error != "" && e[reply] != nil {
			return rec, fmt.Errorf(`has both "error" and %q: keep one`, reply)
		}
	}
	switch {
	case e["http"] != nil:
		err = cmp.Or(e.only("http", "request", "status", "headers", "body", "body_base64", "error"), e.request(&rec), e.response(&rec))
	case e["tool"] != nil:
		err = cmp.Or(e.only("tool", "args", "result", "error"), e.call(&rec))
	default:
		err = errors.New(`needs "http" or "tool"`)
	}
	return rec, err
}

func (e entry) call(rec *host.Recording) error {
	rec.Request, rec.Body = e["args"], e["result"]
	switch err := e.text("tool", &rec.Tool); {
	case err != nil || rec.Tool == "":
		return errors.New(`"tool" must be a tool's name`)
	case rec.Body == nil && rec.Error == "":
		return errors.New(`needs "result" or "error"`)
	}
	return nil
}

var requestLine = regexp.MustCompile(`^\s*(?:([A-Za-z]+)\s+)?(\S+)\s*$`)

func (e entry) request(rec *host.Recording) error {
	line, _ := e.body("http")
	if parts := requestLine.FindStringSubmatch(string(line)); parts != nil {
		if u, err := url.Parse(parts[2]); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
			rec.Method, rec.URL = cmp.Or(strings.ToUpper(parts[1]), http.MethodGet), parts[2]
			rec.Request, _ = e.body("request")
			return nil
		}
	}
	return fmt.Errorf(`"http" must be like "GET https://example.com/path", not %.60q`, line)
}

func (e entry) response(rec *host.Recording) (err error) {
	if rec.Error != "" {
		return nil
	}
	rec.Status = http.StatusOK
	if e["status"] != nil {
		status, _ := readName(e["status"])
		if rec.Status, err = strconv.Atoi(status); err != nil || rec.Status < 200 || rec.Status > 599 {
			return fmt.Errorf(`"status" must be from 200 to 599, not %.60q`, unquoted(e["status"]))
		}
	}
	var isJSON bool
	if rec.Body, isJSON = e.body("body"); e["body_base64"] != nil {
		if rec.Body != nil {
			return errors.New(`has both "body" and "body_base64": keep one`)
		}
		encoded, _ := e.body("body_base64")
		if rec.Body, err = base64.StdEncoding.AppendDecode(nil, encoded); err != nil {
			return fmt.Errorf(`"body_base64": %w`, err)
		}
	}
	if rec.Headers, err = readHeaders(e["headers"]); err == nil && isJSON && rec.Headers["Content-Type"] == "" {
		rec.Headers["Content-Type"] = "application/json"
	}
	return err
}

func readHeaders(value json.RawMessage) (map[string]string, error) {
	var written map[string]json.RawMessage
	if value != nil && json.Unmarshal(value, &written) != nil {
		return nil, errors.New(`"headers" must be like {"Content-Type": "text/plain"}`)
	}
	headers := map[string]string{}
	for name, value := range written {
		name = http.CanonicalHeaderKey(name)
		text, err := readName(value)
		if _, twice := headers[name]; err != nil || twice {
			return nil, fmt.Errorf("the header %.60q must have one value, which is text", name)
		}
		headers[name] = text
	}
	return headers, nil
}
