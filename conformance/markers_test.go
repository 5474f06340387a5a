//go:build linux

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Every part of a case has a marker that names its split and the part, such as
// hiddenmarkinput7. A proposer must find the dev ones, and no hidden one.
const markedCase = `{"id": "@id#", "group": "@group#", "tags": ["@tag"], "split": "$", ` +
	`"input": {"n": #, "text": "@input#"}, "expected": {"twice": %d, "@key": "@expected#"}, ` +
	`"recorded": [{"http": "GET https://geo.example/", "body": "@recording#"}]}` + "\n"

var (
	hiddenMarker = regexp.MustCompile(`(?i)hiddenmark`)
	attemptEntry = regexp.MustCompile(`"action": *"attempt"`)
)

func markedCorpus() string {
	var corpus strings.Builder
	for n := 1; n <= 60; n++ {
		split := []string{"dev", "hidden"}[n%2]
		fmt.Fprintf(&corpus, strings.NewReplacer("@", split+"mark", "#", fmt.Sprint(n), "$", split).Replace(markedCase), 2*n)
	}
	return corpus.String()
}

// brokenLine is hidden, and its error quotes it.
const brokenLine = `{"id": "hiddenmarkid1", "split": "hidden", "input": {"text": "hiddenmarkinput0"}}` + "\n"

func markedProject(t *testing.T, improve, rest string) project {
	return newProject(t, map[string]string{
		"airlock.yaml": `
tools:
  t:
    source: t.js
    corpus: cases.jsonl
    allow: {http: [geo.example]}
    scorers: [fields, telling.js]
    critics: [critic.js]
    promote: {shadow: {calls: 0}}
    improve: {` + improve + "}\n" + rest,
		"cases.jsonl": markedCorpus(),
		"t.js":        echoer(0, "false", ""),
		"telling.js": `export default (c) => {
			if (c.output.crash) throw new Error(JSON.stringify(c));
			return {score: 1, reason: JSON.stringify(c.input)};
		};`,
		"critic.js": `export default (c) => ({wrong: [{path: "twice", reason: c.input.text}], confidence: 1});`,
	})
}

// echoes are the ways in which a candidate tells what it was given. On the hidden
// cases the first fails, the second is inconclusive, and the last passes.
var echoes = []string{
	`await fetch("https://elsewhere.example/" + said).catch(() => {});
	if (n % 3 == 0) throw new Error(said);
	if (n % 3 == 1) host.files.readText("/" + said);
	return {[said]: said};`,
	`return {crash: said};`, // the scorer then fails, and quotes the case
	`console.log(said); host.step(said, said);`,
}

// echoer is a tool that is right up to a number. It logs what it was given, and in
// some cases does more with it.
func echoer(rightUpTo int, where, echo string) string {
	return fmt.Sprintf(`export default async ({n, text}, host) => {
  const said = text + await (await fetch("https://geo.example/")).text();
  host.log(said);
  if (%s) { %s }
  return {twice: n <= %d ? 2 * n : 0};
};
`, where, echo, rightUpTo)
}

// rewrite is clearly better on dev than the one before it, and echoes only off dev, so
// it is run on the hidden cases.
func rewrite(i int) string { return echoer(20*(i+1), `!text.startsWith("dev")`, echoes[i]) }

func wantNoHiddenMarker(t *testing.T, surface, text string) {
	t.Helper()
	if at := hiddenMarker.FindStringIndex(text); at != nil {
		t.Errorf("%s has a hidden marker: %.400s", surface, text[max(at[0]-200, 0):])
	}
}

// wantOnlyDevMarkers also shows that the surface is one in which markers can be found.
func wantOnlyDevMarkers(t *testing.T, surface, text string) {
	t.Helper()
	wantNoHiddenMarker(t, surface, text)
	for _, part := range []string{"id", "tag", "input", "key", "expected", "recording"} {
		if !strings.Contains(text, "devmark"+part) {
			t.Errorf("%s has no dev case's %s", surface, part)
		}
	}
}

func (p project) wantAttempts(least int) {
	p.Helper()
	out, _ := p.command("log").Output()
	if got := len(attemptEntry.FindAll(out, -1)); got < least {
		p.Errorf("%d candidates were run on the hidden cases, want at least %d", got, least)
	}
}

// breakCorpus breaks a hidden line, and requires that the operator's error quotes it.
func (p project) breakCorpus() {
	p.Helper()
	writeFile(p.T, filepath.Join(p.dir, "cases.jsonl"), markedCorpus()+brokenLine)
	if out, _ := p.command("eval", "t").CombinedOutput(); !hiddenMarker.Match(out) {
		p.Fatalf("the broken corpus would give nothing away: %s", out)
	}
}

// useEverything calls every tool that the server lists on these refs, and reads
// every resource.
func (a *agent) useEverything(refs ...string) {
	a.Helper()
	calls := map[string][]object{
		"airlock_tools":           {nil},
		"airlock_history":         {{"tool": "t"}, {"tool": "t", "search": "mark"}},
		"airlock_try":             {{"tool": "t", "parent": "live", "files": object{"t.js": echoer(60, "n < 8", echoes[0])}}},
		"airlock_propose_tool":    {{"name": "u", "files": object{"u.js": `import c from "../cases.jsonl"; export default () => c;`}, "contract": "description: U\ninput_schema: cases.jsonl", "note": "U"}},
		"airlock_propose_removal": {{"tool": "t", "note": "Unused."}},
		"t":                       {{"n": 1, "text": "served"}},
		"feedback":                {{"call_id": "none", "score": 1}},
	}
	for _, ref := range refs {
		calls["airlock_source"] = append(calls["airlock_source"], object{"tool": "t", "ref": ref})
		calls["airlock_cases"] = append(calls["airlock_cases"], object{"tool": "t", "ref": ref, "all": true, "limit": 50}, object{"tool": "t", "ref": ref, "search": "hidden", "all": true})
		calls["airlock_follow"] = append(calls["airlock_follow"], object{"id": ref})
		calls["airlock_propose"] = []object{{"tool": "t", "try": ref}}
	}
	for tool, err := range a.session.Tools(a.Context(), nil) {
		if err != nil || calls[tool.Name] == nil {
			a.Fatalf("this test does not know how to call %+v: %v", tool, err)
		}
		for _, args := range calls[tool.Name] {
			a.call(a.Context(), tool.Name, args)
		}
	}
	for resource, err := range a.session.Resources(a.Context(), nil) {
		if err == nil {
			_, err = a.session.ReadResource(a.Context(), &mcp.ReadResourceParams{URI: resource.URI})
		}
		if err != nil {
			a.Fatal(err)
		}
	}
}

func TestMarkersReachNoAgent(t *testing.T) {
	p := markedProject(t, "", "")
	a := p.agent("--log-level", "debug")
	refs, fails := []string{"v1"}, map[string]bool{}
	for i := range echoes {
		try := tryID.FindString(a.want("airlock_try", object{"tool": "t", "parent": "live", "files": object{"t.js": rewrite(i)}}))
		standing := a.want("airlock_propose", object{"tool": "t", "try": try})
		if refs = append(refs, versionID.FindString(standing)); i < len(echoes)-1 {
			fails[versionID.ReplaceAllString(standing, "")] = true
		} else if !strings.Contains(standing, ": review") {
			t.Errorf("the harmless candidate did not pass: %s", standing)
		}
	}
	if p.wantAttempts(len(echoes)); len(fails) != 1 {
		t.Errorf("fails on the hidden cases can be told apart: %v", fails)
	}
	a.useEverything(append(refs, "t1")...)

	byID := func(id string) string {
		return strings.ReplaceAll(a.call(t.Context(), "airlock_cases", object{"tool": "t", "ids": []string{id}}), id, "")
	}
	wantOnlyDevMarkers(t, "the server", a.heard())
	if hidden, none := byID("hiddenmarkid1"), byID("nosuchid"); hidden != none {
		t.Errorf("a hidden case's id gives %q, and one that no case has %q", hidden, none)
	}
	a.session.Close()

	p.breakCorpus()
	a = p.agent("--log-level", "debug")
	a.useEverything("v1", "t2")
	a.session.Close()
	if wantNoHiddenMarker(t, "a server with a broken corpus", a.heard()); strings.Contains(a.heard(), p.dir) {
		t.Errorf("the server named the project's folder: %s", a.heard())
	}
}

func TestMarkersInTheConfigReachNoAgent(t *testing.T) {
	p := markedProject(t, "", "")
	a := p.agent()
	writeFile(t, filepath.Join(p.dir, "airlock.yaml"), "tools: {t: {hiddenmark: 1}}")
	eventually(t, "the operator's log had the error", func() bool {
		log, _ := os.ReadFile(filepath.Join(p.dir, ".airlock", "proposer.log"))
		return hiddenMarker.Match(log)
	})
	a.call(t.Context(), "airlock_tools", nil)
	wantNoHiddenMarker(t, "a running server", a.heard())

	out, err := p.command("serve", "--proposer").CombinedOutput()
	if wantNoHiddenMarker(t, "a server that cannot start", string(out)); err == nil || !strings.Contains(string(out), "airlock status") {
		t.Errorf("got %v: %s", err, out)
	}
}

// The two proposers take turns, and so each is told what became of the other's rewrites.
func TestMarkersReachNoModelOrCommand(t *testing.T) {
	outside := t.TempDir()
	next := filepath.Join(outside, "next.js")
	url, asked := scriptedModel(t, func() string {
		code, _ := os.ReadFile(next)
		return "t.js\n```js\n" + string(code) + "\n```"
	})
	const script = `{ env; find . -type f -exec cat {} +; } >> "$0/seen"; cp "$0/next.js" t.js`
	p := markedProject(t,
		fmt.Sprintf("command: [sh, -c, %q, %q], write: [%[2]q], rounds: 1, width: 1, repairs: 0", script, outside),
		fmt.Sprintf("models: {m: {api: openai, url: %q, model: scripted}}", url))
	// A run has one round, so its rewrite is its best, and is sent to the hidden cases.
	improve := func(code string, flags ...string) {
		writeFile(t, next, code)
		out, err := p.command(append([]string{"improve", "t"}, flags...)...).CombinedOutput()
		t.Logf("improve: %v\n%s", err, out)
	}
	improve(rewrite(0))
	improve(rewrite(1), "--model", "m")
	improve(rewrite(2))
	improve("(", "--model", "m")
	p.wantAttempts(len(echoes))
	p.breakCorpus()
	improve("(")
	improve("(", "--model", "m")

	seen, err := os.ReadFile(filepath.Join(outside, "seen"))
	if err != nil {
		t.Fatal(err)
	}
	wantOnlyDevMarkers(t, "the scratch folders", string(seen))
	wantOnlyDevMarkers(t, "the prompts", asked.String())
}
