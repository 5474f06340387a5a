package words

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"Don’t 'stop', well-known!": "don't stop well known",
		"$1,250.50, v2. Next":       "1,250.50 v2 next",
		"Cafe\u0301 ÉTÉ":            "cafe\u0301 été",
		"Go言語でコーヒー。":                "go 言 語 で コ ー ヒ ー",
		"안녕 하세요":                    "안녕 하세요",
		"नमस्ते दुनिया":             "नमस्ते दुनिया",
		"น้ำดี":                     "น้ ำ ดี",
		"ok👍👍":                      "ok 👍 👍",
		" … ":                       "",
	} {
		if got := strings.Join(Split(text), " "); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func day(date string) Day {
	t, _ := time.Parse(time.DateOnly, date)
	return Day(t.Unix() / 86400)
}

func TestParseDate(t *testing.T) {
	for _, text := range []string{
		"2025-03-04", "2025/3/4", "2025-03-04T23:59:00-08:00", "2025年3月4日", "4 March 2025", "4th of March, 2025", "Mar. 4, 2025", "04-MAR-2025", "4.3.2025",
	} {
		if got, ok := ParseDate(text, DayFirst); !ok || got != day("2025-03-04") {
			t.Errorf("%s: got %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "2025-02-30", "2025-13-01", "4/3/2025", "4 March 25", "2025-03-04 or 2025-03-05", "2025-03-04 10:00 or later"} {
		if got, ok := ParseDate(text, ""); ok {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestDatesAndNumbersHaveEveryReading(t *testing.T) {
	if got := Dates("Due 03/04/2025."); !slices.Equal(got, []Day{day("2025-04-03"), day("2025-03-04")}) {
		t.Errorf("got %v", got)
	}
	got := Numbers("$1,250.50 or 12,5kg, 7.25 and .5.")
	for n, want := range map[float64]bool{1250.5: true, 12.5: true, 7.25: true, 0.5: true, 125: false, 725: false, 7: false} {
		if slices.Contains(got, n) != want {
			t.Errorf("%v in %v: want %v", n, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("It's 4 March 2025, 1,250.50 東京")
	f.Fuzz(func(t *testing.T, text string) {
		Numbers(text)
		if d, ok := ParseDate(text, DayFirst); ok && !slices.Contains(Dates(text), d) {
			t.Errorf("%q is a date, but holds none", text)
		}
		if list := Split(text); !slices.Equal(Split(strings.Join(list, " ")), list) {
			t.Errorf("the words of %q split again: %q", text, list)
		}
	})
}
