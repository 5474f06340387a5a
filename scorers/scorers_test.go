package scorers

import (
	"encoding/json"
	"flag"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/sdk"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

type scorer = func(Case) (sdk.Score, error)

func score(t rapid.TB, f scorer, output, expected string) sdk.Score {
	t.Helper()
	s, err := f(Case{Output: []byte(output), Expected: []byte(expected), HasExpected: true})
	if err != nil {
		t.Fatalf("%s against %s: %v", output, expected, err)
	}
	return s
}

func TestNoLabelIsAnError(t *testing.T) {
	for _, f := range []scorer{Exact, Fields, Levenshtein} {
		if _, err := f(Case{Output: []byte("null")}); err == nil || !strings.Contains(err.Error(), `no "expected"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestExact(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{`{"a":1,"b":[2]}`, `{ "b":[2.0], "a":10e-1 }`, 1},
		{`"\u00e9"`, `"é"`, 1},
		{`-0.0`, `0`, 1},
		{`1e999999`, `10E+999998`, 1},
		{`null`, `null`, 1},
		{`9007199254740993`, `9007199254740992`, 0},
		{`0.1`, `0.10000000000000000001`, 0},
		{`1`, `"1"`, 0},
		{`[1,2]`, `[2,1]`, 0},
		{`{"a":null}`, `{}`, 0},
		{`[]`, `{}`, 0},
	} {
		s := score(t, Exact, c.a, c.b)
		if s.Score != c.want || *s.Pass != (c.want == 1) || (s.Reason == "") != *s.Pass {
			t.Errorf("%s against %s: got %+v", c.a, c.b, s)
		}
	}
}

func TestLevenshtein(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{`"kitten"`, `"sitting"`, 4.0 / 7},
		{`"a😀"`, `"a😁"`, 0.5},
		{`""`, `""`, 1},
		{`""`, `"abc"`, 0},
		{`{"b":1.0, "a":"<"}`, `{"a":"<","b":2}`, 14.0 / 15},
	} {
		if s := score(t, Levenshtein, c.a, c.b); s.Score != c.want {
			t.Errorf("%s against %s: got %v, want %v", c.a, c.b, s.Score, c.want)
		}
	}
}

func TestDistanceMatchesTheTable(t *testing.T) {
	word := rapid.Custom(func(t *rapid.T) []rune {
		n := rapid.IntRange(0, 200).Draw(t, "length")
		return rapid.SliceOfN(rapid.SampledFrom([]rune("abé😀")), n, n).Draw(t, "runes")
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := word.Draw(t, "a"), word.Draw(t, "b")
		row := make([]int, len(b)+1)
		for j := range row {
			row[j] = j
		}
		for _, x := range a {
			diagonal := row[0]
			row[0]++
			for j, y := range b {
				if x != y {
					diagonal++
				}
				diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
			}
		}
		if got := distance(a, b); got != row[len(b)] {
			t.Fatalf("got %d, want %d", got, row[len(b)])
		}
	})
}

func TestJSONSchema(t *testing.T) {
	const person = `{"type":"object","required":["name"],"properties":{"age":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer","minimum":0}}}`
	for _, c := range []struct{ schema, output, reason, err string }{
		{person, `{"name":"a","age":3.0}`, "", ""},
		{person, `{"age":-1}`, "at '': missing property 'name'; at '/age': minimum: got -1, want 0", ""},
		{person, `{"name":"a","age":1e9999999}`, "a number is over the limit of 1000 digits", ""},
		{``, `1`, "", "missing"},
		{`{"type":"text"}`, `1`, "", "not valid against metaschema"},
		{`{"$ref":"other.json"}`, `1`, "", "no URLLoader"},
		{`{"$ref":"file:///nowhere/schema.json"}`, `1`, "", "no URLLoader"},
	} {
		s, err := JSONSchema(sdk.Case[json.RawMessage, SchemaConfig]{Output: []byte(c.output), Config: SchemaConfig{[]byte(c.schema)}})
		if c.err != "" {
			if err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("schema %s: got %v, want %q", c.schema, err, c.err)
			}
		} else if err != nil || s.Reason != c.reason || (s.Score == 1) != (c.reason == "") {
			t.Errorf("%s: got %+v, %v", c.output, s, err)
		}
	}
}

func FuzzRespellNumber(f *testing.F) {
	for _, seed := range []string{"0", "-1.50", "1e21", "1e20", "0.000001", "123E-9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		v, _ := decode([]byte(literal))
		n, ok := v.(json.Number)
		if !ok || hasHugeNumber(n) || !json.Valid([]byte(literal)) {
			t.Skip()
		}
		want, ok := new(big.Rat).SetString(strings.TrimSpace(literal))
		got, _ := new(big.Rat).SetString(string(n))
		if ok && got.Cmp(want) != 0 {
			t.Errorf("%s became %s", literal, n)
		}
		if again := respellNumber(string(n)); again != string(n) || !json.Valid([]byte(n)) {
			t.Errorf("%s became %s, then %s", literal, n, again)
		}
	})
}

func FuzzScoresStayInRange(f *testing.F) {
	f.Add(`{"a":[1,{"b":null}]}`, `{"a":[1],"c":{}}`)
	f.Add(`[]`, `"x"`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if !json.Valid([]byte(a)) || !json.Valid([]byte(b)) {
			t.Skip()
		}
		equal := score(t, Exact, a, b).Score == 1
		if s := score(t, Fields, a, b).Score; math.IsNaN(s) || s < 0 || s > 1 || (s == 1) != equal {
			t.Errorf("fields gave %v, and exact %v", s, equal)
		}
		if s := score(t, Levenshtein, a, b).Score; math.IsNaN(s) || s < 0 || s > 1 || (equal && s != 1) {
			t.Errorf("levenshtein gave %v, and exact %v", s, equal)
		}
	})
}
