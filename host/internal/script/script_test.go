package script

import (
	"bytes"
	"maps"
	"testing"
)

// plain is a module with an empty type section and a custom section of its own.
const plain = "\x00asm\x01\x00\x00\x00" + "\x01\x01\x00" + "\x00\x05\x04name"

func TestSplitReversesJoin(t *testing.T) {
	base := Join([]byte(plain), map[string]string{Prelude: "first"})
	long := string(bytes.Repeat([]byte("é"), 20_000))
	interpreter, sections := Split(Join(base, map[string]string{Code: long, Lines: ""}))
	if want := map[string]string{Prelude: "first", Code: long, Lines: ""}; string(interpreter) != plain || !maps.Equal(sections, want) {
		t.Errorf("got %q and %.20q", interpreter, sections)
	}
}

func TestSplitLeavesOtherModulesAlone(t *testing.T) {
	joined := string(Join([]byte(plain), map[string]string{Code: "code"}))
	for _, module := range []string{"", "\x00asm", plain, joined[:len(joined)-1], joined + "\x01\x01\x00"} {
		if got, sections := Split([]byte(module)); string(got) != module || len(sections) > 0 {
			t.Errorf("Split(%q) = %q, %q", module, got, sections)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(Join([]byte(plain), map[string]string{Code: "code", Lines: "{}"}))
	f.Fuzz(func(t *testing.T, module []byte) {
		interpreter, sections := Split(module)
		again, sectionsAgain := Split(Join(interpreter, sections))
		if !bytes.HasPrefix(module, interpreter) || !bytes.Equal(again, interpreter) || !maps.Equal(sectionsAgain, sections) {
			t.Errorf("%q splits into %q and %q, which do not join", module, interpreter, sections)
		}
	})
}
