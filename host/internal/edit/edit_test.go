package edit_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/edit"
	"github.com/airlock/airlock/host/internal/source"
)

type files = map[string]string

const (
	before = "const n = 1;\n\nexport default () => {\n  return n;\n};\n"
	after  = "const n = 2;\n\nexport default () => {\n  return n;\n};\n"
	util   = "export const a = 1;\nexport const b = 2;\n"
	swap   = "<<<<<<< SEARCH\nconst n = 1;\n=======\nconst n = 2;\n>>>>>>> REPLACE\n"
	hunk   = "@@ -1,3 +1,3 @@\n-const n = 1;\n+const n = 2;\n \n export default () => {\n"
	header = "--- a/tool.ts\n+++ b/tool.ts\n"
)

var (
	one = files{"tool.ts": before}
	two = files{"tool.ts": before, "lib/util.ts": util}
)

func fence(info, body string) string { return "```" + info + "\n" + body + "```\n" }

func toSource(f files) source.Files {
	s := source.Files{}
	for name, text := range f {
		s[name] = []byte(text)
	}
	return s
}

func fromSource(s source.Files) files {
	f := files{}
	for name, data := range s {
		f[name] = string(data)
	}
	return f
}

func with(base files, name, text string) files {
	f := maps.Clone(base)
	f[name] = text
	return f
}

func check(t *testing.T, base files, reply string, want files) {
	t.Helper()
	from := toSource(base)
	got, err := edit.Apply(from, reply)
	if err != nil || !maps.Equal(fromSource(got), want) {
		t.Errorf("reply:\n%s\ngot  %q, %v\nwant %q", reply, got, err, want)
	}
	if !maps.Equal(fromSource(from), base) {
		t.Errorf("base was changed by:\n%s", reply)
	}
}

var sameChange = []string{
	"tool.ts\n" + fence("", after),
	"**tool.ts**\n\n" + fence("ts", after),
	"### File: `tool.ts` (updated)\n" + fence("typescript", after),
	"1. `./tool.ts`:\n   ```ts\n   " + strings.ReplaceAll(after, "\n", "\n   ") + "```\n",
	"Here is the new `tool.ts`, with n fixed:\n" + fence("ts", after),
	"## tool.ts\nThe constant was wrong.\n" + fence("ts", after),
	fence("ts:tool.ts", after),
	fence(`ts title="tool.ts"`, after),
	fence("tool.ts", after),
	fence("", "tool.ts\n"+after),
	"tool.ts\n~~~\n" + after + "~~~",
	"<file path=\"tool.ts\">\n" + after + "</file>",
	"<file path=\"tool.ts\">\n" + fence("ts", after) + "</file>",
	"tool.ts\n" + fence("ts", before) + "becomes\n\ntool.ts\n" + fence("ts", after),

	swap,
	"tool.ts\n" + swap,
	"tool.ts\n" + fence("ts", swap),
	fence("", "tool.ts\n"+swap),
	"tools/mine/tool.ts\n" + swap,
	"As Node.js does:\n" + swap,
	"------- SEARCH\nconst n = 1;  \n=======\nconst n = 2;\n+++++++ REPLACE",
	"<<<<<<< SEARCH tool.ts\nn = 1\n=======\nn = 2\n>>>>>>> REPLACE",

	fence("diff", header+hunk),
	fence("", "diff --git a/tool.ts b/tool.ts\nindex 1a..2b 100644\n"+header+hunk),
	header + hunk + "\n- It was wrong.\n- Now it is right.\n",
	header + "@@ -40,9 +41,2 @@\n-const n = 1;\n+const n = 2;\n\nexport default () => {\n   return n;\n\nThat is all.",
	fence("diff", "--- tool.ts\t2026-01-01\n+++ tool.ts\t2026-01-02\n@@ ... @@\n-const n = 1;\n+const n = 2;\n\n\n"),
	fence("diff", hunk),
	fence("diff", "-const n = 1;\n+const n = 2;\n"),
	"*** Begin Patch\n*** Update File: tool.ts\n@@\n-const n = 1;\n+const n = 2;\n*** End Patch",

	"<think>\nPerhaps\n```ts\n<<<<<<< SEARCH\n</think>\n" + swap,
	"Perhaps:\n\ntool.ts\n" + fence("ts", "draft\n") + "</think>\n" + swap,
	"In `tool.ts` the fault is here:\n" + fence("ts", "const n = 1;\n") + swap + "It gives:\n" + fence("json", "2\n"),
	"In short:\n" + fence("diff", "-one\n+two\n") + "tool.ts\n" + fence("ts", after) + "Run `node tool.ts`:\n" + fence("sh", "node tool.ts\n"),
}

func TestWaysToWriteOneChange(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, reply := range sameChange {
		check(t, one, reply, with(one, "tool.ts", after))
		check(t, two, crlf(reply), with(two, "tool.ts", after))
		check(t, files{"tool.ts": "\ufeff" + crlf(before)}, reply, files{"tool.ts": "\ufeff" + crlf(after)})
	}
}

func TestApply(t *testing.T) {
	nested := "Answer so:\n```json\n{}\n```\nThanks.\n"
	recipe := "prompt: |\n  Say:\n  ```\n  hi\n  ```\nmodel: m\n"
	spread := "export default ({a, ...rest}) => ({\n  ...rest,\n  a, // the rest of the words are the street\n  url: 'http://...',\n});\n"
	for _, c := range []struct {
		base  files
		reply string
		want  files
	}{
		{one, "Try this:\n" + fence("ts", after), files{"tool.ts": after}},
		{one, fence("ts", spread), files{"tool.ts": spread}},
		{one, "tools/tool.ts\n" + fence("ts", after), files{"tool.ts": after}},
		{with(one, "contract.yaml", "description: x\n"), fence("ts", after), files{"tool.ts": after, "contract.yaml": "description: x\n"}},
		{two, fence("ts", "// tool.ts\n"+after), with(two, "tool.ts", "// tool.ts\n"+after)},
		{files{"r.yaml": "prompt: hi\nmodel: m\n"}, fence("yaml", recipe), files{"r.yaml": recipe}},
		{files{"m.go": "package main\n"}, fence("go", "package main\n\nfunc main() {}\n"), files{"m.go": "package main\n\nfunc main() {}\n"}},

		{one, "lib/util.ts\n" + fence("ts", util), two},
		{one, "Create `lib/util.ts` with the constants:\n" + fence("ts", util), two},
		{one, "lib/util.ts\n<<<<<<< SEARCH\n=======\n" + util + ">>>>>>> REPLACE\n", two},
		{one, fence("diff", "--- /dev/null\n+++ b/lib/util.ts\n@@ -0,0 +1,9 @@\n+export const a = 1;\n+export const b = 2;\n"), two},
		{one, "*** Add File: lib/util.ts\n+export const a = 1;\n+export const b = 2;\n*** End Patch\n", two},
		{one, fence("json", "// d.json\n{}\n"), with(one, "d.json", "{}\n")},
		{two, fence("diff", "--- a/lib/util.ts\n+++ /dev/null\n"), one},
		{two, "**Delete file:** `lib/util.ts`", one},
		{two, "diff --git a/lib/util.ts b/u.ts\nsimilarity index 100%\nrename from lib/util.ts\nrename to u.ts\n", with(one, "u.ts", util)},

		{one, "p.md\n" + fence("md", nested), with(one, "p.md", nested)},
		{one, "p.md\n````\n```\nx\n```\n````\n" + fence("", "out\n"), with(one, "p.md", "```\nx\n```\n")},
		{files{"p.md": nested}, fence("", "<<<<<<< SEARCH\n```\nThanks.\n=======\n```\n>>>>>>> REPLACE\n"), files{"p.md": "Answer so:\n```json\n{}\n```\n"}},
		{files{"p.md": "a\r\nb\nc\nd"}, "<<<<<<< SEARCH\nb\n=======\nB\n>>>>>>> REPLACE", files{"p.md": "a\r\nB\nc\nd"}},

		// Each edit sees those before it, and a name holds until the next.
		{two, "lib/util.ts\n<<<<<<< SEARCH\na = 1\n=======\nn = 1\n>>>>>>> REPLACE\n<<<<<<< SEARCH\nn = 1\n=======\nn = 3\n>>>>>>> REPLACE\n" + fence("diff", header+hunk),
			files{"tool.ts": after, "lib/util.ts": "export const n = 3;\nexport const b = 2;\n"}},
		// Hunks out of order, which share context.
		{files{"p.txt": "a\nb\nc\n"}, fence("diff", "@@ -1 +1 @@\n b\n-c\n+C\n@@ -1 +1 @@\n-a\n+A\n b\n"), files{"p.txt": "A\nb\nC\n"}},
	} {
		check(t, c.base, c.reply, c.want)
	}
}

var refused = []struct {
	base        files
	reply, want string
}{
	{one, "I would change n.", "no edit"},
	{one, fence("ts", "const n = 2;\n"), "no edit: the code at line 1 is not clearly a whole file"},
	{one, fence("ts", "export default () => n + 1;\n"), "no edit"},
	{one, "Change this in tool.ts:\n" + fence("ts", "const n = 2;\n"), "no edit"},
	{two, fence("ts", after), "the tool has several"},
	{one, fence("ts", after) + "or\n" + fence("ts", "export default () => 3;\n"), "send it once"},
	{one, "tool.ts\n" + fence("ts", ""), "it is empty"},
	{one, "p.md\n" + fence("", "Say:\n```\nhi\n```\nThanks.\n"), "longer fence"},

	{one, swap + "tool.ts\n```ts\nconst n", "for tool.ts at line 7 of the reply: it is never closed"},
	{one, "<think>\n" + swap, "cut off"},
	{one, "<file path=\"tool.ts\">\nconst n", "cut off"},
	{one, swap + "<<<<<<< SEARCH\n  return n;\n=======\n  ret", "block at line 6 of the reply: it has no line >>>>>>> REPLACE"},
	{one, header + "@@ -1,3 +1,3 @@\n-const n = 1;\n+const", "cut off"},
	{one, header, "no hunk"},
	{one, "const n = 1;\n=======\nconst n = 2;\n>>>>>>> REPLACE\n", "no start"},
	{one, "<<<<<<< SEARCH\nconst n = 1;\n>>>>>>> REPLACE\n", "no line ======="},
	{one, "<<<<<<< SEARCH\na\n=======\nb\n=======\nc\n>>>>>>> REPLACE\n", "more than one"},
	{one, "<<<<<<< SEARCH\na\n=======\nb\n" + swap, "another block starts"},
	{one, "tool.ts\n<<<<<<< SEARCH\n=======\nb\n>>>>>>> REPLACE\n", "SEARCH part is empty"},

	{one, swap + swap, "at line 6 of the reply: the old text does not match: copy it exactly. The nearest lines, from line 1, are:\nconst n = 2;"},
	{one, "<<<<<<< SEARCH\n\treturn n;\n};\n=======\n>>>>>>> REPLACE\n", "indented differently"},
	{one, "<<<<<<< SEARCH\nwhile (true) {}\n=======\n>>>>>>> REPLACE\n", "is not in the file"},
	{files{"p.txt": "a\na\na\n"}, "<<<<<<< SEARCH\na\na\n=======\n>>>>>>> REPLACE\n", "more than once (at lines 1, 2)"},
	{files{"p.txt": "a\nb\na\n"}, fence("diff", "@@ -2 +2 @@\n-a\n+c\n"), "hunk 1: the old text matches more than once"},
	{one, fence("diff", header+hunk+"@@ -4 +4 @@\n-  return m;\n+  return 3;\n"), "hunk 2: the old text does not match"},
	{one, fence("diff", header+hunk+hunk), "hunks 1 and 2 change the same lines"},
	{one, fence("diff", header+"@@ -2,0 +3 @@\n+// new\n"), "no context"},
	{one, fence("diff", "--- /dev/null\n+++ b/tool.ts\n@@ -0,0 +1 @@\n+x\n"), "there is one of that name"},
	{two, "other.ts\n" + swap, "no file other.ts: name one of lib/util.ts, tool.ts"},
	{with(two, "copy.ts", before), swap, "name the file"},
	{one, "DELETE other.ts", "no file other.ts"},

	{one, "../tool.ts\n" + fence("ts", after), "outside the tool's folder"},
	{one, "Here is the better `../tool.ts` for you:\n" + fence("ts", after), "outside the tool's folder"},
	{one, fence("yaml:lib/../../airlock.yaml", "tools:\n"), "outside the tool's folder"},
	{one, "/srv/tools/tool.ts\n" + swap, "outside the tool's folder"},
	{one, `C:\tools\tool.ts` + "\n" + swap, "outside the tool's folder"},
	{one, fence("diff", "--- a/../tool.ts\n+++ b/../tool.ts\n"+hunk), "outside the tool's folder"},
	{one, fence("diff", "--- a/tool.ts\n+++ b/../tool.ts\n"+hunk), "outside the tool's folder"},
	{one, strings.Repeat(swap, 201), "limit of 200 blocks"},
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		got, err := edit.Apply(toSource(c.base), c.reply)
		if got != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("reply:\n%s\ngot  %q, %v\nwant an error with %q", c.reply, got, err, c.want)
		}
		if errors.Is(err, edit.ErrNoEdit) != strings.HasPrefix(c.want, "no edit") {
			t.Errorf("reply:\n%s\nErrNoEdit is wrong for %v", c.reply, err)
		}
	}
	if _, err := edit.Apply(nil, strings.Repeat("x", 2*source.MaxSize+1)); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("a huge reply: %v", err)
	}
}

func TestCodeLeftOut(t *testing.T) {
	for _, line := range []string{
		"// ...", "  // ... rest unchanged", "... rest unchanged", "// ... existing code ...", "# ... (other steps as before)",
		"/* … */", "// rest of the file stays the same", "const states = { /* same as before */ };", "// Existing helpers here",
		"// parseZip is unchanged ...", "[rest of the prompt]",
	} {
		reply := "tool.ts\n" + fence("ts", after+line+"\n")
		if _, err := edit.Apply(toSource(one), reply); err == nil || !strings.Contains(err.Error(), "leaves code out") {
			t.Errorf("%q: %v", line, err)
		}
		check(t, files{"tool.ts": line + "\n"}, reply, files{"tool.ts": after + line + "\n"})
	}
}

func TestReplace(t *testing.T) {
	got, err := edit.Replace(toSource(files{"tool.ts": "a\r\nb c\r\nd\r\n", "x.ts": ""}), "", "c\nd", "e")
	if err != nil || string(got["tool.ts"]) != "a\r\nb e\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
	for old, want := range map[string]string{"": "is empty", " n": "more than once", "default (n)": "export default () => {"} {
		if _, err := edit.Replace(toSource(one), "tool.ts", old, "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", old, err, want)
		}
	}
}

func TestProse(t *testing.T) {
	reply := "<think>hm</think>Fix n.\n\n**tool.ts**\n" + fence("ts", after) + "\n" + swap + "\n" + header + hunk + "\nDone."
	if got := edit.Prose(reply); got != "Fix n.\n\nDone." {
		t.Errorf("got %q", got)
	}
}
