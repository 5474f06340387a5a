package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// fields says where each named value of a request goes. Any other name is refused: a
// misspelt "seal" or filter must not pass for none.
type fields map[string]any

func (f fields) unknown(what, name string) error {
	if len(f) == 0 {
		return invalidf("unknown %s %.60q: this route takes none", what, name)
	}
	return invalidf("unknown %s %.60q %s", what, name, textfile.Hint(name, slices.Sorted(maps.Keys(f))))
}

// decode reads a JSON object. An empty body has no keys, and null stands for a key left out.
func (f fields) decode(body []byte) error {
	body, err := textfile.Read("the body", bytes.NewReader(body), maxBody>>20*2) // which UTF-16 may grow to
	if err != nil {
		return invalidf("%v", err)
	} else if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if _, err := jsonx.Decode(body); err != nil {
		return invalidf("the body is not JSON: %v", err)
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(body, &object) != nil || object == nil {
		return invalidf("the body must be a JSON object")
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if f[key] == nil {
			return f.unknown("key", key)
		}
		if string(object[key]) != "null" && json.Unmarshal(object[key], f[key]) != nil {
			return invalidf("%q must be %s", key, expected(f[key]))
		}
	}
	return nil
}

// parse reads a URL's query. A parameter with no value is left out, but for a switch.
func (f fields) parse(query string) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return invalidf("the query is malformed: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch given := values[name]; {
		case f[name] == nil:
			return f.unknown("parameter", name)
		case len(given) > 1:
			return invalidf("%q is given %d times", name, len(given))
		case parseValue(given[0], f[name]) != nil:
			return invalidf("%q must be %s, not %.60q", name, expected(f[name]), given[0])
		}
	}
	return nil
}

func parseValue(text string, into any) (err error) {
	if on, ok := into.(*bool); ok {
		*on, err = strconv.ParseBool(cmp.Or(text, "true"))
		return err
	} else if text == "" {
		return nil
	}
	switch into := into.(type) {
	case *string:
		*into = text
	case *int64:
		*into, err = strconv.ParseInt(text, 10, 64)
	case *limit:
		return into.parse(text)
	case *time.Time:
		*into, err = time.Parse(time.RFC3339, strings.ReplaceAll(text, " ", "+")) // a zone's sign is seldom escaped
	}
	return err
}

// limit is how many entries a list may have.
type limit int

const (
	defaultLimit limit = 100
	maxLimit     limit = 1000
)

func (l *limit) parse(text string) error {
	n, err := strconv.Atoi(text)
	if *l = limit(n); err == nil && (*l < 1 || *l > maxLimit) {
		return strconv.ErrRange
	}
	return err
}

func expected(into any) string {
	switch into.(type) {
	case *bool, **bool:
		return "true or false"
	case *int64, **float64:
		return "a number"
	case *limit:
		return fmt.Sprint("a number from 1 to ", maxLimit)
	case *time.Time:
		return "a time like 2025-01-31T09:00:00Z"
	case *[]string:
		return "a list of strings"
	}
	return "a string"
}

// read takes the fields from the query of a GET, or the body of a POST.
func (r request) read(f fields) error {
	if r.Method != http.MethodPost {
		return f.parse(r.URL.RawQuery)
	}
	return cmp.Or(fields{}.parse(r.URL.RawQuery), f.decode(r.body))
}
