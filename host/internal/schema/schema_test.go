package schema

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const order = `{
	"type": "object", "required": ["id"], "additionalProperties": false,
	"properties": {
		"id": {"type": "integer", "minimum": 1, "maximum": 9007199254740992},
		"code": {"type": "string", "pattern": "^[a-z]+$"},
		"note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
		"7": false,
		"items": {"type": "array", "uniqueItems": true, "items": {"$ref": "#/$defs/item"}}
	},
	"$defs": {"item": {"properties": {"price": {"type": "number"}}}}
}`

func compileOrder(t testing.TB) *Schema {
	t.Helper()
	s, err := Compile([]byte(order))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestValidate(t *testing.T) {
	s := compileOrder(t)
	for _, tt := range [][2]string{
		{`{"id":1.0,"note":null,"items":[{"price":2}]}`, "<nil>"},
		{`[]`, "$: got array, want object"},
		{`{}`, "$: missing property 'id'"},
		{`{"id":1,"items":[{},{"price":"2"}]}`, "$.items[1].price: got string, want number"},
		{`{"id":1,"7":0}`, `$["7"]: not allowed`},
		{`{"id":1,"c":0,"a":0,"b":0}`, "$: additional properties 'a', 'b', 'c' not allowed"},
		{`{"id":1,"note":3}`, "$.note: fits no alternative (got number, want string | got number, want null)"},
		{`{"id":"","code":1,"items":1,"7":1}`, "$.code: got number, want string; $.id: got string, want integer; $.items: got number, want array; and 1 more"},
		{`{"id":"x","id":1}`, `duplicate key "id" in one JSON object`},
		{`{"id":1e99999999}`, "a number is over the limit of 1000 digits"},
		{`{"id":1,"items":[` + strings.Repeat("9", 1001) + `]}`, "a number is over the limit of 1000 digits"},
		{strings.Repeat("[", 257), "JSON nesting is over the limit of 256 levels"},
	} {
		if got := fmt.Sprint(s.Validate([]byte(tt[0]))); got != tt[1] {
			t.Errorf("%.60s:\n got %s\nwant %s", tt[0], got, tt[1])
		}
	}
	if s.Validate([]byte(`{"id":9007199254740993}`)) == nil {
		t.Error("a number just over the maximum was rounded down to it")
	}
}

func TestErrorIsShortAndPrintable(t *testing.T) {
	got := fmt.Sprint(compileOrder(t).Validate([]byte(`{"id":1,"code":"` + strings.Repeat(`\u001b[2J\n`, 1e4) + `"}`)))
	if len(got) > 300 || strings.ContainsAny(got, "\x1b\n") || !strings.HasSuffix(got, "'^[a-z]+$'") {
		t.Errorf("got %q", got)
	}
}

func TestNoSchemaAcceptsAll(t *testing.T) {
	s, err := Compile(nil)
	if err != nil || s.Validate([]byte("not even JSON")) != nil {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestCompileLocatesAFault(t *testing.T) {
	_, err := Compile([]byte(`{"properties":{"a":{"type":"text"}}}`))
	if fault, ok := errors.AsType[*Error](err); !ok || !slices.Equal(fault.Path, []string{"properties", "a", "type"}) {
		t.Errorf("got %#v", err)
	}
}

func TestCompileOpensNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("fetched") }))
	defer server.Close()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("other.json", []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	file, _ := filepath.Abs("other.json")
	for _, raw := range []string{
		`{"$ref":"other.json"}`,
		`{"$ref":"file://` + filepath.ToSlash(file) + `"}`,
		`{"$ref":"` + server.URL + `"}`,
		`{"$schema":"` + server.URL + `"}`,
	} {
		if _, err := Compile([]byte(raw)); !strings.Contains(fmt.Sprint(err), "must stand alone") {
			t.Errorf("%s: %v", raw, err)
		}
	}
	if _, err := Compile([]byte(`{"$schema":"http://json-schema.org/draft-07/schema#","items":[true]}`)); err != nil {
		t.Errorf("draft 7: %v", err)
	}
}

func FuzzValidate(f *testing.F) {
	f.Add([]byte(order), []byte(`{"id":0,"items":[1e400,1e400],"note":1}`))
	f.Add([]byte(`{"$ref":"#"}`), []byte(`1`))
	f.Add([]byte(`{"propertyNames":{"maxLength":1},"oneOf":[true,{"multipleOf":0.1}]}`), []byte(`{"ab":1}`))
	f.Fuzz(func(t *testing.T, raw, value []byte) {
		s, err := Compile(raw)
		if err == nil {
			err = s.Validate(value)
		}
		if err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Fatalf("not one printable line: %q", err)
		}
	})
}

func BenchmarkValidate(b *testing.B) {
	s, value := compileOrder(b), []byte(`{"id":12,"code":"abc","note":"leave at the door","items":[{"price":2.5}]}`)
	b.ReportAllocs()
	for b.Loop() {
		if err := s.Validate(value); err != nil {
			b.Fatal(err)
		}
	}
}
