package edit_test

import (
	"flag"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/edit"
	"github.com/airlock/airlock/host/internal/source"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// Few lines, so that they repeat, and those that look most like a diff's own.
var anyText = rapid.Custom(func(t *rapid.T) string {
	line := rapid.SampledFrom([]string{"a", "a", "a ", "b", "", "", "  c", "}", "```", "```ts", "-- x", "++ y", "@@ -1 +1 @@", "=======", "</think>", `\`})
	return strings.Join(rapid.SliceOfN(line, 0, 40).Draw(t, "lines"), "\n")
})

func TestAnyDiffApplies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sources := rapid.MapOf(rapid.SampledFrom([]string{"a.ts", "lib/b.ts", "c.md"}), anyText)
		from, to := with(sources.Draw(t, "from"), "tool.ts", anyText.Draw(t, "old")), with(sources.Draw(t, "to"), "tool.ts", anyText.Draw(t, "new"))
		reply := source.Diff(toSource(from), toSource(to))
		if reply == "" {
			return
		}
		if rapid.Bool().Draw(t, "fenced") {
			reply = "Here it is.\n" + fence("diff", reply)
		}
		got, err := edit.Apply(toSource(from), reply)
		if err != nil || !maps.Equal(fromSource(got), to) {
			t.Fatalf("%s\ngot  %q, %v\nwant %q", reply, got, err, to)
		}
	})
}

func FuzzApply(f *testing.F) {
	for _, reply := range sameChange {
		f.Add(before, reply)
	}
	for _, c := range refused[:len(refused)-1] {
		f.Add(before, c.reply)
	}
	f.Fuzz(func(t *testing.T, text, reply string) {
		base := with(two, "tool.ts", text)
		from := toSource(base)
		got, err := edit.Apply(from, reply)
		if (got == nil) == (err == nil) || !maps.Equal(fromSource(from), base) {
			t.Fatalf("got %q, %v, and base is %q", got, err, from)
		}
		for name := range got {
			if !fs.ValidPath(name) {
				t.Fatalf("wrote %q", name)
			}
		}
		edit.Prose(reply)
		_, _ = edit.Replace(from, "", reply, text)
	})
}
