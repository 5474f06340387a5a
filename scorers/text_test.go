package scorers

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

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

func TestReferenceInTheConfig(t *testing.T) {
	check(t, Exact,
		row{output: `"a"`, expected: `"b"`, config: `{"value":"a"}`, want: 1},
		row{output: `null`, config: `{"value":null}`, want: 1},
		row{output: `{"a":["ΟΔΟΣ\n"]}`, expected: `{"a":["οδος\n"]}`, config: `{"ignore_case":true}`, want: 1},
		row{output: `{"A":1}`, expected: `{"a":1}`, config: `{"ignore_case":true}`},
	)
	check(t, Levenshtein, row{output: `"KITTEN"`, config: `{"value":"sitting","ignore_case":true}`, want: 4.0 / 7})
}

func TestLevenshteinSparesItselfAStuffedOutput(t *testing.T) {
	check(t, Levenshtein, row{output: long, expected: jsonString(strings.Repeat("x", 20_000)), reason: "too long to compare"})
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

func TestContains(t *testing.T) {
	check(t, Contains,
		row{output: `"Paris, France"`, expected: `["Paris","France"]`, want: 1},
		row{output: `"Paris"`, expected: `["Paris","France"]`, reason: `does not contain "France"`},
		row{output: `"Paris"`, config: `{"values":["Lyon","Paris"],"match":"any"}`, want: 1},
		row{output: `"Nice"`, config: `{"values":["Lyon","Paris"],"match":"any"}`},
		row{output: `"ÉTÉ"`, config: `{"value":"été"}`},
		row{output: `"ÉTÉ"`, config: `{"value":"été","ignore_case":true}`, want: 1},
		row{output: `{"n": 42}`, expected: `42`, want: 1},
		row{output: `""`, expected: `"a"`},
		row{expected: `""`, err: "reference is empty"},
		row{expected: `[]`, err: "list of references is empty"},
		row{config: `{"value":"a","values":["b"]}`, err: "keep one"},
		row{config: `{"values":"b"}`, err: "make it a list"},
		row{config: `{"value":"a","match":"some"}`, err: "all or any"},
	)
}

func TestStartsWith(t *testing.T) {
	check(t, StartsWith,
		row{output: `"Yes, it is"`, config: `{"values":["no","yes"],"ignore_case":true}`, want: 1},
		row{output: `"Oh yes"`, expected: `"yes"`, reason: "does not start with"},
	)
}

func TestRegex(t *testing.T) {
	check(t, Regex,
		row{output: `"zip 02134"`, expected: `"\\b\\d{5}$"`, want: 1},
		row{output: `"ABC"`, config: `{"values":["^a","c$"],"ignore_case":true}`, want: 1},
		row{output: `"abd"`, config: `{"values":["^a","c$"]}`, reason: "does not match c$"},
		row{expected: `"(?=a)"`, err: "no look-around"},
	)
}

func TestWordCount(t *testing.T) {
	check(t, WordCount,
		row{output: `"It's 3.5 km – far"`, config: `{"min":4,"max":4}`, want: 1},
		row{output: `{"title":"one two","n":null}`, config: `{"max":1}`, reason: "2 words, over"},
		row{output: `""`, config: `{"max":5}`, reason: "under the minimum of 1"},
		row{output: `""`, config: `{"min":0,"max":5}`, want: 1},
		row{config: `{}`, err: "set config.min"},
		row{config: `{"min":3,"max":2}`, err: "min <= max"},
	)
}

func TestTokenF1(t *testing.T) {
	check(t, TokenF1,
		// Without articles, 2 of 3 words are right and 2 of 2 are found.
		row{output: `"The black cat sat."`, expected: `"a cat sat"`, want: 0.8},
		row{output: `"cat cat cat cat"`, expected: `"cat sat"`, want: 1.0 / 3},
		row{output: `"A"`, expected: `["b","a"]`, want: 1},
		row{output: `"東京都"`, expected: `"京都"`, want: 0.8},
		row{output: `{"answer":""}`, expected: `{"answer":"cat"}`},
		row{output: long, expected: `"cat"`, reason: "over the limit"},
		row{output: long, expected: long, want: 1},
		row{output: `"?"`, expected: `"?"`, err: "has no words"},
	)
}

func TestRouge(t *testing.T) {
	const reference = `"police killed the gunman"` // with the next three outputs, the example of Lin (2004)
	check(t, Rouge,
		row{output: `"police kill the gunman"`, expected: reference, config: `{"n":"L"}`, want: 0.75},
		row{output: `"the gunman kill police"`, expected: reference, config: `{"n":"L"}`, want: 0.5},
		row{output: `"the gunman police killed"`, expected: reference, config: `{"n":"l"}`, want: 0.5},
		row{output: `"the gunman police killed"`, expected: reference, want: 1},
		row{output: `"the gunman police killed"`, expected: reference, config: `{"n":2}`, want: 2.0 / 3},
		row{output: `"the gunman the gunman"`, expected: reference, config: `{"n":2}`, want: 1.0 / 3},
		row{output: `"Yes."`, expected: `"yes"`, config: `{"n":2}`, want: 1},
		row{output: `""`, expected: reference, config: `{"n":"L"}`},
		row{expected: reference, config: `{"n":0}`, err: "use 1 to 9, or L"},
	)
}

func TestCommonSubsequenceMatchesTheTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func() []string {
			n := rapid.IntRange(0, 200).Draw(t, "length")
			return rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a b c d e")), n, n).Draw(t, "words")
		}
		a, b := draw(), draw()
		var fits [][]bool
		for _, x := range a {
			fits = append(fits, slices.Collect(func(yield func(bool) bool) {
				for _, y := range b {
					yield(x == y)
				}
			}))
		}
		if got, want := commonSubsequence(a, b), pairInOrder(fits, len(b)); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestBLEU(t *testing.T) {
	const references = `["The cat is on the mat.", "There is a cat on the mat."]` // of Papineni et al. (2002)
	check(t, BLEU,
		row{output: `"the the the the the the the"`, expected: references, config: `{"n":1}`, want: 2.0 / 7},
		row{output: `"the cat the cat on the mat"`, expected: references, want: math.Pow(5.0/7*4/6*2/5*1/4, 0.25), reason: "5/7 4/6 2/5 1/4"},
		row{output: `"the cat is on the mat"`, expected: references, want: 1},
		// Two words have two orders, and the closer reference has six.
		row{output: `"the cat"`, expected: references, want: math.Exp(1 - 6.0/2)},
		// The first order with no match counts 1/2, and the second 1/4.
		row{output: `"a b c x"`, expected: `"a b d c"`, want: math.Pow(3.0/4*1/3*0.5/2*0.25/1, 0.25)},
		row{output: `"x y z w"`, expected: `"a b c d"`},
		row{output: `""`, expected: references},
		row{expected: references, config: `{"n":0}`, err: "use 1 to 9"},
	)
}
