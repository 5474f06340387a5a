package jsonx

import (
	"slices"
	"testing"
)

func TestPath(t *testing.T) {
	const value = `{"items": [{"name": "Ada"}, null], "a.b": 1, "a": {"b": 2}, "$ref": 3}`
	for text, want := range map[string]string{
		"": value, "$": value, "items[0].name": `"Ada"`, "$.items[1]": "null", `["a.b"]`: "1", "a.b": "2", ".a.b": "2", "$ref": "3",
		"items[2]": "", "items.name": "", "a[0]": "", "items[1].name": "", "A.b": "",
	} {
		p, err := ParsePath(text)
		if got, ok := p.Get([]byte(value)); err != nil || string(got) != want || ok != (want != "") {
			t.Errorf("%q gave %s, %v, %v; want %s", text, got, ok, err, want)
		}
	}
	for _, text := range []string{"a.", "a..b", "a[", "a[-1]", "a[*]", "a.*", "a[0]b", `["a]`, "a]", "a['b']"} {
		if _, err := ParsePath(text); err == nil {
			t.Errorf("%q was taken for a path", text)
		}
	}
}

func FuzzParsePath(f *testing.F) {
	f.Add(`$.items[0]["a.b"].c`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParsePath(text)
		if err != nil {
			return
		}
		if again, err := ParsePath(p.String()); err != nil || !slices.Equal(p, again) {
			t.Errorf("%q is spelt %q, which reads as %q, %v", text, p, again, err)
		}
	})
}
