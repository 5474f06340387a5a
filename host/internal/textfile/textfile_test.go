package textfile

import (
	"bytes"
	"flag"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	}
	rapid.Check(t, func(t *rapid.T) {
		clean := rapid.StringMatching(`ab[a é😀\n]{0,20}z`).Draw(t, "text")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending")
		final := rapid.SampledFrom([]string{"", ending}).Draw(t, "final")
		for _, enc := range encodings {
			saved, _ := enc.NewEncoder().String(strings.ReplaceAll(clean, "\n", ending) + final)
			got, err := Read("f", iotest.OneByteReader(strings.NewReader(saved)), 1)
			if err != nil || string(got) != clean+"\n" {
				t.Fatalf("%v: got %q, %v", enc, got, err)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	for _, tt := range [][2]string{
		{"\x1f\x8b\x08\x00", "f: the file is compressed with gzip"},
		{"PK\x03\x04", "f: the file is a zip archive"},
		{"ok\r\ncaf\xe9\n", "f:2: the line is not valid UTF-8"},
		{"okay\n\x00", "f:2: the line has a NUL byte"},
		{strings.Repeat("1234567\n", 1<<17+1), "f:131073: the file is over the limit of 1 MiB"},
	} {
		if _, err := Read("f", strings.NewReader(tt[0]), 1); !strings.HasPrefix(fmt.Sprint(err), tt[1]) {
			t.Errorf("%.20q: got %v, want %s", tt[0], err, tt[1])
		}
	}
}

func TestLongLineIsRefusedBeforeItIsRead(t *testing.T) {
	r := strings.NewReader(strings.Repeat("x", 1<<20) + "\n" + strings.Repeat("x", 4<<20))
	_, err := Read("f", r, 1)
	if fmt.Sprint(err) != "f:2: the line is over the limit of 1 MiB" || r.Len() < 2<<20 {
		t.Errorf("got %v with %d bytes unread", err, r.Len())
	}
}

func TestHint(t *testing.T) {
	valid := []string{"id", "source", "scorers", "expected"}
	for word, meant := range map[string]string{
		"scorer": "scorers", "soucre": "source", "ID": "id", "expect": "expected",
		"idx": "", "exp": "", "notes": "", "": "",
	} {
		want := fmt.Sprintf("(did you mean %q?)", meant)
		if meant == "" {
			want = "(choose from id, source, scorers, expected)"
		}
		if got := Hint(word, valid); got != want {
			t.Errorf("Hint(%q) = %s, want %s", word, got, want)
		}
	}
}

func TestProblemsAreSortedDistinctAndFew(t *testing.T) {
	var p Problems
	if p.Err() != nil {
		t.Fatal("the zero value has problems")
	}
	for line := 20; line > 0; line-- {
		p.Add("f", line, "bad")
		p.Add("f", line, "bad")
	}
	lines := strings.Split(p.Err().Error(), "\n")
	if len(lines) != 11 || lines[0] != "f:11: bad" || lines[9] != "f:20: bad" || !strings.HasPrefix(lines[10], "and more") {
		t.Errorf("got %q", lines)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a\r\nb\r", "\xff\xfea\x00\r\x00", "\xef\xbb\xbfa\n\xef\xbb\xbfb", "\x00\x00\xfe\xff\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		text, err := Read("f", bytes.NewReader(saved), 1)
		if err == nil && (!utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00")) {
			t.Fatalf("not clean text: %q", text)
		}
	})
}
