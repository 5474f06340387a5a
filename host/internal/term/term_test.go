package term

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"
)

// written returns what f writes to a terminal so wide, or to a pipe for 0.
func written(columns int, color bool, f func(*Writer)) string {
	var out strings.Builder
	f(&Writer{out: &out, columns: columns, color: color})
	return out.String()
}

func want(t *testing.T, got string, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\n%[1]q\nwant\n%s", got, want)
	}
}

func TestEscape(t *testing.T) {
	for text, escaped := range map[string]string{
		`Zürich 東京 "\n"`:         `Zürich 東京 "\n"`,
		"👩\u200d💻":               "👩\u200d💻",
		"\x1b]0;title\a":         `\x1b]0;title\a`,
		"a\r\n\tb\x7f\x00":       `a\r\n\tb\x7f\x00`,
		"\u009b2J \x9b2J":        `\u009b2J \x9b2J`,
		"\u202e\u2066\u061c":     `\u202e\u2066\u061c`,
		"\u2028\u200b\U000e0041": `\u2028\u200b\U000e0041`,
	} {
		want(t, Escape(text), escaped)
	}
	want(t, EscapeLines("a\r\n\tb"), `a\r`, "\tb")
}

func FuzzEscape(f *testing.F) {
	f.Add("a\x1b[2J\u202e\xff\U000e0041\u009b東京")
	f.Fuzz(func(t *testing.T, text string) {
		encoded := written(0, false, func(w *Writer) { _ = w.JSON(text) })
		for _, shown := range []string{Escape(text), Clip(text, 9), strings.TrimSuffix(encoded, "\n")} {
			obeyed := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, obeyed) {
				t.Errorf("%q is shown as %q", text, shown)
			}
		}
		var decoded string
		if err := json.Unmarshal([]byte(encoded), &decoded); err != nil || utf8.ValidString(text) && decoded != text {
			t.Errorf("%q comes back from JSON as %q: %v", text, decoded, err)
		}
	})
}

func TestLineEscapesEveryArgument(t *testing.T) {
	line := func(w *Writer) { w.Line("%s %v %.1f %s", "a\n", errors.New("\x1b"), 0.25, Red.Of("b\a")) }
	want(t, written(0, false, line), `a\n \x1b 0.2 b\a`, "")
	want(t, written(80, true, line), `a\n \x1b 0.2 `+"\x1b[31m"+`b\a`+"\x1b[0m", "")
}

func TestBlockIndentsAndWraps(t *testing.T) {
	block := func(w *Writer) { w.Block(Plain.Of("log: "), "one two three four five six seven\nairlock: forged\n") }
	want(t, written(0, false, block), "log: one two three four five six seven", "     airlock: forged", "")
	want(t, written(32, false, block), "log: one two three four five six", "     seven", "     airlock: forged", "")
}

func TestWrapBreaksCompactJSON(t *testing.T) {
	lines := wrap(`{"total":1000,"vendor":"Acme","tax":80}`, 30)
	want(t, strings.Join(lines, "\n"), `{"total":1000,"vendor":"Acme",`, `"tax":80}`)
}

func TestDiff(t *testing.T) {
	got := written(80, true, func(w *Writer) { w.Diff("-a\n+\t\u202eb\n\n c\n") })
	want(t, got, "\x1b[31m-a\x1b[0m", "\x1b[32m+\t"+`\u202eb`+"\x1b[0m", "", " c", "")
}

func TestTable(t *testing.T) {
	table := Table{Header: []string{"ID", "SCORE", "N", "WHY"}}
	table.Add("東京", 0.5, 100, "")
	table.Add(Red.Of("e\u0301\n"), 1.0, 2, "a reason that is long enough to need more than one line")
	show := func(w *Writer) { w.Table(table) }
	head := "  ID    SCORE    N  WHY\n  東京  0.500  100\n  e\u0301" + `\n   1.000    2`
	want(t, written(0, false, show), head+"  a reason that is long enough to need more than one line", "")
	want(t, written(60, false, show), head+"  a reason that is long enough to need", "                    more than one line", "")
	want(t, written(40, false, show), head, "      a reason that is long enough to", "      need more than one line", "")
}

func TestClip(t *testing.T) {
	want(t, Clip("abcde", 5), "abcde")
	want(t, Clip("abcdef", 5), "abcd…")
	want(t, Clip("東京都", 4), "東…")
}

func TestProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plain := written(0, false, func(w *Writer) {
			p := w.Progress()
			p.Update("quick", 0, 0)
			p.Update("building", 0, 0)
			time.Sleep(2 * slow)
			p.Update("scoring", 0, 4)
			p.Update("scoring", 1, 4)
			time.Sleep(reminder + slow)
			p.Stop()
			p.Update("late", 0, 1)
		})
		want(t, plain, "building ...", "scoring (4) ...", "scoring (1 of 4) ...", "")

		drawn := written(80, false, func(w *Writer) {
			p := w.Progress()
			p.Update("scoring", 1, 4)
			time.Sleep(frame * 3 / 2)
			p.Update("timing", 0, 0)
			time.Sleep(frame)
			p.Stop()
		})
		want(t, drawn, "\rscoring [=====               ] 1/4\rtiming ..."+spaces(24)+"\r"+spaces(10)+"\r")
	})
}

func TestClipBoundsWhatTakesNoRoom(t *testing.T) {
	if got := Clip("a"+strings.Repeat("\u0301", 1000), 2); got != "a"+strings.Repeat("\u0301", 15)+"…" {
		t.Errorf("got %q", got)
	}
}

func TestNotesFollowTheirRow(t *testing.T) {
	table := Table{Header: []string{"ID"}}
	table.Add("a")
	table.Note(Dim.Of("got "), Red.Of("\x1b"))
	table.Add("b")
	var out strings.Builder
	New(&out).Table(table)
	if want := "  ID\n  a\n      got \\x1b\n  b\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestDollars(t *testing.T) {
	for usd, want := range map[float64]string{0: "$0.00", 12.5: "$12.50", 0.25: "$0.25", 0.025: "$0.025", 0.00042: "$0.00042"} {
		if got := Dollars(usd); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
