package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func inputs(n int, format string) []json.RawMessage {
	var list []json.RawMessage
	for i := range n {
		list = append(list, fmt.Appendf(nil, format, 1000+i))
	}
	return list
}

func quoted(source string, inputs ...json.RawMessage) int {
	return FindQuotes(map[string][]byte{"tool": []byte(source)}, inputs).Quoted
}

func TestFindQuotesSeesThroughSpelling(t *testing.T) {
	const text = "Café \"Nº 12\"\n\ttotal: C:\\new <9> 😀"
	input, _ := json.Marshal(map[string]any{"doc": []string{text}})
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, source := range map[string]string{
		"raw":             "x := `" + text + "`",
		"quoted":          strconv.Quote(text),
		"ASCII":           strconv.QuoteToASCII(text),
		"JSON in Go":      strconv.Quote(string(input)),
		"upper case":      strings.ToUpper(strings.ReplaceAll(text, `\n`, "")),
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n    "),
		"joined":          "'café \"nº' +\n  '12\"\\n' + 'total c:\\\\new 9'",
		"JavaScript":      `"Caf\xe9 N\u{ba} 12\ntotal C:\\new 9 \ud83d\ude00"`,
		"bytes and octal": `"Caf\xc3\xa9 N\302\272 12\ntotal C:\\new 9"`,
		"wasm":            "\x00asm\x01\x00\x00\x00\x0b\xff" + text + "\x80\x00",
		"UTF-16":          string(bytes.ReplaceAll(wide, []byte{'\\', 0, 'n'}, nil)),
	} {
		if quoted(source, input) != 1 {
			t.Errorf("%s: not found in %q", name, source)
		}
	}
	if quoted(strings.Replace(text, "12", "13", 1), input) != 0 {
		t.Error("found another text")
	}
}

func TestFindQuotesIgnoresWhatMeansNothing(t *testing.T) {
	for _, tt := range []struct {
		name, format, source string
		want                 int
	}{
		{"short values", `{"postcode": %d}`, "postcode == 1000 || postcode == 1001", 0},
		{"a shared value", `{"n": %d, "unit": "kilometres"}`, `case "kilometres":`, 0},
		{"a small part", `{"city": "Sector %[1]d", "text": "a long letter about order %[1]d"}`, `"Sector 1000"`, 0},
		{"the distinct part", `{"n": "order %d", "ask": "a long instruction that every case shares"}`, `"order 1000"`, 1},
		{"short values together", `{"a": %[1]d, "b": %[1]d}`, "`{\"a\":1003,\"b\":1003}`: 7", 1},
		{"long numbers", `{"card": 4111%d}`, "41111000: true, 41111001: false", 2},
		{"bare text", `"%d Main Street"`, "1002 main street", 1},
	} {
		if got := quoted(tt.source, inputs(20, tt.format)...); got != tt.want {
			t.Errorf("%s: %d quoted, want %d", tt.name, got, tt.want)
		}
	}
}

func TestFindQuotesInTheLargestSource(t *testing.T) {
	cases := inputs(5000, `{"text": "%d Pennsylvania Avenue NW, Washington"}`)
	files := map[string][]byte{"filler.go": bytes.Repeat([]byte("Pennsylvania Avenue NW, Washington\n"), 60_000)}
	for i, input := range cases[:501] {
		files[strconv.Itoa(i)] = input
	}
	if got := FindQuotes(files, cases); got != (Quotes{501, 5000}) {
		t.Errorf("got %+v", got)
	}
}

func TestTooMany(t *testing.T) {
	for q, want := range map[Quotes]bool{{9, 9}: false, {10, 99}: true, {10, 100}: false, {11, 100}: true, {}: false} {
		if q.TooMany() != want {
			t.Errorf("%+v.TooMany() = %v", q, !want)
		}
	}
}

func FuzzSkeleton(f *testing.F) {
	for _, seed := range []string{"Café\n12 Main", `\u{e9}\x4`, `\U0001F600\303`, "\xff\\", "\u2028\x7f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := skeleton([]byte(text))
		if again := skeleton(want); !bytes.Equal(again, want) {
			t.Fatalf("%q is not stable: it becomes %q", want, again)
		}
		// A backslash in the text itself can join with the escapes that follow it.
		if !utf8.ValidString(text) || strings.Contains(text, `\`) {
			return
		}
		asJSON, _ := json.Marshal(text)
		for _, literal := range []string{strconv.Quote(text), strconv.QuoteToASCII(text), string(asJSON)} {
			if got := skeleton([]byte(literal)); !bytes.Equal(got, want) {
				t.Fatalf("%s gives %q, want %q", literal, got, want)
			}
		}
	})
}
