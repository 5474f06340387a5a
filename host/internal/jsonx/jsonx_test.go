package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// A failure here means that corpora would split differently. Fix the code.
func TestCanonicalIsFrozen(t *testing.T) {
	for _, tt := range [][2]string{
		{" {\"b\" : [1, true,null ],\r\n\"a\":{}}\t", `{"a":{},"b":[1,true,null]}`},
		{`{"😀":1,"\uffff":2,"a":3,"B":4,"":5}`, "{\"\":5,\"B\":4,\"a\":3,\"\uffff\":2,\"😀\":1}"},
		{`"\u0041\/\u00e9\ud83d\ude00<&>\u2028\u007f"`, "\"A/é😀<&>\u2028\x7f\""},
		{`"\u0022\u005c\u0008\u000C\u000a\u000d\u0009\u0000\u001F"`, `"\"\\\b\f\n\r\t\u0000\u001f"`},
		{`"\ud800"`, "\"\ufffd\""},
		{`[1.0,1e0,10E-1,0.1e+1,1e00]`, `[1,1,1,1,1]`},
		{`[-0,0.0,-0.0e5,0e-99999999999999999999999]`, `[0,0,0,0]`},
		{`[-1.50,120,1.2e2,0.025]`, `[-1.5,120,120,0.025]`},
		{`[9007199254740993,0.30000000000000000001]`, `[9007199254740993,0.30000000000000000001]`},
		{`[1e20,1e21,1e-6,1e-7]`, `[100000000000000000000,1e+21,0.000001,1e-7]`},
		{`123456789012345678901234567890`, `1.2345678901234567890123456789e+29`},
		{`[12e999999999,1e0000000000000000000000001]`, `[1.2e+1000000000,10]`},
		{`[10e999999999999999999,1e1000000000000000000]`, `[1e+1000000000000000000,1e+1000000000000000000]`},
		{`[10e99999999999999999999,0.1e100000000000000000000]`, `[1e+100000000000000000000,1e+99999999999999999999]`},
		{`[10e-100000000000000000000,0.1e-99999999999999999999]`, `[1e-99999999999999999999,1e-100000000000000000000]`},
	} {
		if got, err := Canonical([]byte(tt[0])); err != nil || string(got) != tt[1] {
			t.Errorf("Canonical(%s) = %s, %v; want %s", tt[0], got, err, tt[1])
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestRefusals(t *testing.T) {
	for _, tt := range []struct {
		raw, want string
		offset    int
	}{
		{``, "unexpected end", 0},
		{`{"a":1,}`, "invalid character '}'", 7},
		{`1 2`, "after top-level value", 2},
		{`[NaN]`, "invalid character 'N'", 1},
		{"\"é\xff\"", "not UTF-8", 3},
		{`[{"a":1,"\u0061":2}]`, `duplicate key "a"`, 8},
		{nested(MaxDepth + 1), "limit of 256", MaxDepth},
		{strings.Repeat("[", 1<<20), "limit of 256", MaxDepth},
	} {
		_, err := Canonical([]byte(tt.raw))
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Error(), tt.want) || fault.Offset != tt.offset {
			t.Errorf("Canonical(%.30q): %#v; want %q at %d", tt.raw, err, tt.want, tt.offset)
		}
	}
}

func TestDepthCountsOnlyOpenBrackets(t *testing.T) {
	for _, raw := range []string{nested(MaxDepth), `"\"` + strings.Repeat("[", 300) + `"`, "[" + strings.Repeat("{},", 300) + "0]"} {
		if err := Check([]byte(raw)); err != nil {
			t.Errorf("Check(%.30q): %v", raw, err)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":2}`, `{"b":2.0, "a":1}`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`[1,2]`, `[2,1]`, false},
		{`"1"`, `1`, false},
		{`oops`, `oops`, true},
		{`oops`, `other`, false},
		{``, `null`, false},
	} {
		if got := Equal([]byte(tt.a), []byte(tt.b)); got != tt.want {
			t.Errorf("Equal(%s, %s) = %v", tt.a, tt.b, got)
		}
	}
}

func TestNumbersAreEqualExactlyWhenTheirValuesAre(t *testing.T) {
	// Few digits, so that different spellings of one value come up.
	number := rapid.StringMatching(`-?(0|[12][01]{0,3})(\.[01]{1,4})?([eE][-+]?[012]?[0-3])?`)
	value := func(s string) *big.Rat { r, _ := new(big.Rat).SetString(s); return r }
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(number, 20, 20).Draw(t, "numbers")
		for _, a := range numbers {
			if got := canonicalNumber(a); value(got).Cmp(value(a)) != 0 {
				t.Fatalf("%s became %s", a, got)
			}
			for _, b := range numbers {
				if same := value(a).Cmp(value(b)) == 0; Equal([]byte(a), []byte(b)) != same {
					t.Fatalf("Equal(%s, %s) is not %v", a, b, same)
				}
			}
		}
	})
}

func TestAddAgreesWithBigInt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		decimal := rapid.StringMatching(`[-+]?[019]{15,24}`).Draw(t, "decimal")
		delta := rapid.Int64Range(-1e12, 1e12).Draw(t, "delta")
		want, _ := new(big.Int).SetString(decimal, 10)
		want.Add(want, big.NewInt(delta))
		if got := add(decimal, delta); strings.TrimPrefix(got, "+") != want.String() {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{`{"b":[1.50,-0,1e400],"a":"\u00e9\n\ud800"}`, `[[],{},true,false,null]`, `{"a":1,"a":2}`, `"\`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		got, err := Decode(raw)
		if err != nil {
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("Decode gives %#v; encoding/json gives %#v, %v", got, want, err)
		}
		once, _ := Canonical(raw)
		if twice, err := Canonical(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%s became %s, %v", once, twice, err)
		}
		if respelt, _ := json.MarshalIndent(want, "", " "); !Equal(raw, respelt) {
			t.Fatalf("not equal to %s", respelt)
		}
	})
}
