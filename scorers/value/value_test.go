package value

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"testing"
)

// viaLibrary is what Canonical must equal.
func viaLibrary(raw []byte) []byte {
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	var v any
	_ = dec.Decode(&v)
	var respell func(v any) any
	respell = func(v any) any {
		for s, child := range Children(v) {
			if s.InList {
				v.([]any)[s.Index] = respell(child)
			} else {
				v.(map[string]any)[s.Key] = respell(child)
			}
		}
		if n, ok := v.(json.Number); ok {
			return json.Number(respellNumber(string(n)))
		}
		return v
	}
	return Encode(respell(v))
}

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{
		` { "b" : [ 1.0, -0, true, null, {} ], "a": {"z":[], "y":"é"}, "b": 2 } `, `{"\u0062":1,"a\n":2,"a!":3}`,
		`"\ud83d\ude00 \ud83d \/ \b\u0001\u007f <\\\""`, "\"\u2028\xff\"", `"\"\\\b\f\n\r\t"`, "1000000000000000000000", "100000000000000000000",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if !Valid(raw) {
			t.Skip()
		}
		if got, want := Canonical(raw), viaLibrary(raw); !bytes.Equal(got, want) {
			t.Errorf("%s became %s, want %s", raw, got, want)
		}
		if got, want := Encode(Decode(raw)), viaLibrary(raw); !bytes.Equal(got, want) {
			t.Errorf("%s was decoded as %s, want %s", raw, got, want)
		}
		if folded := CanonicalFolded(raw); !json.Valid(folded) || Empty(raw) != (strings.TrimSpace(Prose(raw)) == "") || Count(raw) < 1 {
			t.Errorf("%s: folded %s, prose %q, count %d", raw, folded, Prose(raw), Count(raw))
		}
	})
}

func FuzzRespellNumber(f *testing.F) {
	for _, seed := range []string{"0", "-1.50", "1e21", "1e20", "0.000001", "123E-9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		_, exponent, _ := strings.Cut(strings.ToLower(literal), "e")
		if _, ok := Number(literal); !ok || len(exponent) > 4 || literal != strings.TrimSpace(literal) || !json.Valid([]byte(literal)) {
			t.Skip()
		}
		n := respellNumber(literal)
		want, _ := new(big.Rat).SetString(literal)
		if got, ok := new(big.Rat).SetString(n); !ok || got.Cmp(want) != 0 {
			t.Errorf("%s became %s", literal, n)
		}
		if again := respellNumber(n); again != n || !json.Valid([]byte(n)) {
			t.Errorf("%s became %s, then %s", literal, n, again)
		}
	})
}

func TestTexts(t *testing.T) {
	got := slices.Collect(Texts([]byte(`{"b":[1.50,null,false],"a":"x\":"}`)))
	if want := []string{`x":`, "1.5", "false"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParsePath(t *testing.T) {
	for _, text := range []string{"", "a", `a.b[0]["c.d"][]`, `[1].é`, `["$"]`} {
		if p, err := ParsePath(text); err != nil || p.String() != text {
			t.Errorf("%s: got %s, %v", text, p, err)
		}
	}
	for _, text := range []string{".a", "a.", "a..b", "a[", "a]", "a[-1]", "a[b]", `a["b]`, "a[0]b", "a[99999999999999999999]"} {
		if p, err := ParsePath(text); err == nil {
			t.Errorf("%s: got %s", text, p)
		}
	}
}

func FuzzParsePath(f *testing.F) {
	f.Add(`a.b[0]["c.d"][]`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParsePath(text)
		if again, _ := ParsePath(p.String()); err == nil && !slices.Equal(p, again) {
			t.Errorf("%q became %q", text, p)
		}
	})
}
