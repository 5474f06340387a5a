package corpus

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/airlock/airlock/host"
)

const (
	oldLine = `{"input": {"a": "é"}, "notes": "mine"}`
	newLine = `{"id":"n","input":{"a":"<😀>"},"expected":1,"added":"2026-03-01"}`
)

var oneMore = NewCase{ID: "n", Input: []byte("{\n\"a\": \"<😀>\"}"), Expected: []byte("1"), Added: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}

func opened(t *testing.T, name, content string) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	err := os.WriteFile(path, []byte(content), 0o640)
	f, openErr := Open(path, nil)
	if err := errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	return f
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestAppendKeepsEncodingAndLineEndings(t *testing.T) {
	for _, enc := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	} {
		for before, more := range map[string]string{
			oldLine + "\n": newLine + "\n", oldLine + "\r\n\r\n": newLine + "\r\n", oldLine + "\r": newLine + "\r",
			oldLine: "\n" + newLine + "\n", "\r\n" + oldLine: "\r\n" + newLine + "\r\n", "\r\n": newLine + "\r\n",
		} {
			saved, _ := enc.NewEncoder().String(before)
			want, _ := enc.NewEncoder().String(before + more)
			f := opened(t, "c.jsonl", saved)
			if err := f.Append([]NewCase{oneMore}); err != nil {
				t.Errorf("%q: %v", saved, err)
			}
			wantContent(t, f.Path, want)
		}
	}
}

func TestAppendRefusesAndChangesNothing(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(oldLine))
	w.Close()
	for _, c := range []struct{ name, content, want string }{
		{"c.json", "[" + oldLine + "]", "only to a JSONL file"},
		{"c.yaml", "- input: {a: 1}", "only to a JSONL file"},
		{"c.csv", "a,expected\n1,2", "only to a JSONL file"},
		{"c.csv", "", "only to a JSONL file"},
		{"c.jsonl", packed.String(), "only to a JSONL file"},
		{"c.jsonl", `{"id": "n", "input": {}}`, `duplicate id "n"`},
	} {
		f := opened(t, c.name, c.content)
		if err := f.Append([]NewCase{oneMore}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
		wantContent(t, f.Path, c.content)
	}
	f := opened(t, "c.jsonl", oldLine)
	if err := os.WriteFile(f.Path, []byte(oldLine+" "), 0o600); err != nil || f.Append([]NewCase{oneMore}) == nil {
		t.Errorf("an edit made meanwhile was overwritten; %v", err)
	}
}

func TestAppendKeepsALinkAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has neither")
	}
	target, link := opened(t, "c.jsonl", "").Path, filepath.Join(t.TempDir(), "link.jsonl")
	err := errors.Join(os.Symlink(target, link), os.Chmod(target, 0o640))
	f, openErr := Open(link, nil)
	if err := errors.Join(err, openErr, f.Append([]NewCase{oneMore})); err != nil {
		t.Fatal(err)
	}
	wantContent(t, target, newLine+"\n")
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestRecordingsAreReadBackAsWritten(t *testing.T) {
	c := oneMore
	c.Recorded = []host.Recording{
		{Method: "POST", URL: "https://x.test/a?b=1", Request: []byte("q=1"), Status: 201, Headers: map[string]string{"Etag": "1"}, Body: []byte(`{"a": 1}`)},
		{Method: "GET", URL: "https://x.test/b", Status: 200, Headers: map[string]string{"Set-Cookie": "s=1"}, Body: []byte{0xff, 0}},
		{Method: "GET", URL: "https://x.test/c", Status: 500, Error: "cut off"},
		{Tool: "geo", Request: []byte(`{"a":1}`), Body: []byte(`"text"`)},
		{Tool: "geo", Error: "no"},
	}
	f, err := Open(filepath.Join(t.TempDir(), "new", "c.jsonl"), nil)
	if err := errors.Join(err, f.Append([]NewCase{c})); err != nil {
		t.Fatal(err)
	}
	c.Recorded[1].Headers, c.Recorded[2].Status = map[string]string{}, 0
	if loaded, err := Load(f.Path, nil); err != nil || !reflect.DeepEqual(loaded.Cases[0].Recorded, c.Recorded) {
		t.Errorf("got %+v, %v", loaded, err)
	}
}
