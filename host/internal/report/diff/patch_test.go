package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/source"
)

func (l Line) text() (text string) {
	for _, s := range l.Spans {
		text += s.Text
	}
	return text
}

func TestReadPatch(t *testing.T) {
	p := ReadPatch(source.Diff(
		source.Files{"a.js": []byte("keep\nreturn 1 + x\n-- a/b.js\n"), "gone.js": []byte("old\n")},
		source.Files{"a.js": []byte("keep\nreturn 2 + x\n++ b/b.js\n"), "new.js": []byte("a\u202eb"), "x.bin": {0}},
	))
	var got strings.Builder
	for _, f := range p.Files {
		fmt.Fprintf(&got, "%s|%s|+%d -%d\n", f.Name, f.Note, f.Added, f.Removed)
		for _, l := range f.Lines[:min(len(f.Lines), 2)] {
			fmt.Fprintln(&got, l.Old, l.New, l.Sign, l.Spans)
		}
	}
	const want = "a.js||+2 -2\n1 1  [{keep false}]\n2 0 - [{return  false} {1 true} { + x false}]\n" +
		"gone.js|deleted|+0 -1\n1 0 - [{old false}]\n" +
		"new.js|new file|+1 -0\n0 1 + [{a\u202eb false}]\n" +
		"Binary files /dev/null and b/x.bin differ||+0 -0\n"
	if got.String() != want || p.Added != 3 || p.Removed != 3 || p.Invisible != 1 || p.Cut {
		t.Errorf("got %s\n%+v", &got, p)
	}
}

func TestAPatchSaysThatItIsCut(t *testing.T) {
	for _, text := range []string{strings.Repeat("x\n", maxPatchLines+1), strings.Repeat("x", maxPatchLine+1) + "\n"} {
		p := ReadPatch(source.Diff(nil, source.Files{"a.js": []byte(text)}))
		if !p.Cut || p.Added != strings.Count(text, "\n") || len(p.Files[0].Lines) > maxPatchLines {
			t.Errorf("cut is %t, with %d lines added and %d kept", p.Cut, p.Added, len(p.Files[0].Lines))
		}
	}
}

// Each line that is shown is the one with that number in its file.
func FuzzReadPatch(f *testing.F) {
	f.Add("a\nb\nc\n", "a\n++ b/x\n@@ -1 +1 @@\nc")
	f.Add("", "\\ x\n\n")
	f.Add("@@ -1 +1 @@\n+x", "--- a\n+++ b\n@@ -1,2 +1 @@\n-x\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		ReadPatch(after) // any text may be read
		p := ReadPatch(source.Diff(source.Files{"a": []byte(before)}, source.Files{"a": []byte(after)}))
		if len(p.Files) > 1 {
			t.Fatalf("one file became %d", len(p.Files))
		}
		old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
		for _, file := range p.Files {
			for _, l := range file.Lines {
				if !p.Cut && (l.Old > 0 && l.text() != old[l.Old-1] || l.New > 0 && l.text() != now[l.New-1]) {
					t.Errorf("%+v is not in the files", l)
				}
			}
		}
	})
}

func TestBesideALabel(t *testing.T) {
	d := Values([]byte(`{"a":1,"b":[1]}`), []byte(`{"a":2,"b":[]}`), 10)
	for label, want := range map[string]string{`{"a":"<7>"}`: `<td>&#34;&lt;7&gt;&#34;</td>`, `{"b":[1]}`: `a</th><td><i>nothing</i></td>`, `{"c":1}`: `<table class="diff">`, `{"a":`: `<table class="diff">`} {
		if got, err := d.Beside([]byte(label), "L", "R"); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("beside %s: %v\n%s", label, err, got)
		}
	}
}
