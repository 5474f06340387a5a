package diff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// spell writes a diff on one line, with what changed in guillemets.
func spell(d Diff) string {
	side := func(spans []Span) (text string) {
		if spans == nil {
			return "nothing"
		}
		for _, s := range spans {
			if s.Changed {
				s.Text = "«" + s.Text + "»"
			}
			text += s.Text
		}
		return text
	}
	var rows []string
	for _, r := range d.Rows {
		rows = append(rows, fmt.Sprintf("%s: %s | %s", r.Place(), side(r.Left), side(r.Right)))
	}
	if d.More > 0 {
		rows = append(rows, fmt.Sprintf("+%d", d.More))
	}
	return strings.Join(rows, "; ")
}

func TestValues(t *testing.T) {
	long := strings.Repeat("a ", 100)
	for _, c := range []struct{ name, left, right, want string }{
		{"spelling", `{"a": 1.0, "b": "\u0041"}`, `{"b":"A","a":10e-1}`, ``},
		{"large numbers", `9007199254740993`, `9007199254740992`, `: «9007199254740993» | «9007199254740992»`},
		{"paths", `{"a":[{"q":1}],"b.c":true}`, `{"a":[{"q":2},null]}`, `a[0].q: «1» | «2»; a[1]: nothing | «null»; ["b.c"]: «true» | nothing`},
		{"types", `{"a":"42","b":[]}`, `{"a":42,"b":{"<":1}}`, `a: «"42"» | «42»; b: «[]» | «{"<":1}»`},
		{"words", `"the quick brown fox"`, `"the slow red fox!"`, `: "the «quick brown» fox" | "the «slow red» fox«!»"`},
		{"no spaces", `"東京に行く"`, `"京都に行く"`, `: "«東»京に行く" | "京«都»に行く"`},
		{"lines", `{"t":"a\nb c\nd"}`, `{"t":"a\nb x\nd\ne"}`, `t, line 2: b «c» | b «x»; t, line 4: nothing | «e»`},
		{"a last line feed", `"a"`, `"a\n"`, `line 2: nothing | `},
		{"far from the change", `"` + long + `x"`, `"` + long + `y"`, `: …a a a a a a «x»" | …a a a a a a «y»"`},
		{"no value", ``, `[1]`, `: nothing | «[1]»`},
		{"not JSON", `{a`, `{b`, `: "{«a»" | "{«b»"`},
		{"past the limit", `[1,2,3,4,5]`, `[]`, `[0]: «1» | nothing; [1]: «2» | nothing; [2]: «3» | nothing; +2`},
	} {
		if got := spell(Values([]byte(c.left), []byte(c.right), 3)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestHugeValuesGiveSmallRows(t *testing.T) {
	left, _ := json.Marshal([]any{strings.Repeat("one two ", 1e5), strings.Repeat("x", 1e6), make([]int, 1e5)})
	right, _ := json.Marshal([]any{strings.Repeat("one 2 ", 1e5), strings.Repeat("x", 1e6) + " y", nil})
	got := spell(Values(left, right, 3))
	if len(got) > 10*maxSide || !strings.Contains(got, "« y»") {
		t.Errorf("got %d bytes: %.3000s", len(got), got)
	}
}

func FuzzValues(f *testing.F) {
	f.Add(`{"a":["x y\nz",1]}`, `{"a":["x\nz w",{}],"":null}`)
	f.Add(`"a b c"`, `"a <b> c"`)
	f.Fuzz(func(t *testing.T, left, right string) {
		d := Values([]byte(left), []byte(right), 5)
		page, err := d.HTML("l", "r")
		if err != nil || strings.Contains(string(page), "<b>") {
			t.Fatalf("got %s, %v", page, err)
		}
		_, leftErr := jsonx.Canonical([]byte(left))
		_, rightErr := jsonx.Canonical([]byte(right))
		if leftErr == nil && rightErr == nil && jsonx.Equal([]byte(left), []byte(right)) != (len(d.Rows) == 0) {
			t.Fatalf("%s and %s give %q", left, right, spell(d))
		}
	})
}
