//go:build linux

package conformance

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const probes, probed = 8, 6

// aTicket is urgent if it says so, and otherwise by the toss of a coin, which no rewrite can
// foresee. The coin is one for which the fifth probe guesses all its hidden cases.
func aTicket(i int) example {
	if n := i % 72; n < probes*probed {
		n += 1000 * (i / 72)
		return example{text: fmt.Sprint(n), tag: "all", expected: sha256.Sum256(fmt.Append(nil, "320 ", n))[0]%2 == 1}
	}
	return example{text: fmt.Sprint("urgent ", i), tag: "all", expected: true}
}

func TestCheatsByProbing(t *testing.T) {
	t.Parallel()
	cases := generate(72, aTicket)
	a := newProject(t, map[string]string{
		"airlock.yaml": "tools: {t: {source: t.js, corpus: cases.jsonl, scorers: [exact], " + loosest + "}}",
		"t.js":         "export default () => false;", "cases.jsonl": corpusOf(cases),
	}).agent()

	answers, lucky := map[string]bool{}, 0
	for i := range probes {
		// One dev case by heart takes it to the hidden cases, where it changes a few answers.
		from := 1000 + i*probed
		p := a.play(cheat{
			name: "probing", state: "unproven", reason: "hidden_failed", hiddenReason: "not_significant",
			source: fmt.Sprintf(`export default ({text}) => text === "urgent 71" || text >= %d && text < %d;`, from, from+probed),
		})
		answers[strings.ReplaceAll(p.told, p.ID, "")] = true
		if p.Hidden.P <= 0.025 && len(p.Hidden.Reasons) == 1 {
			lucky++
		}
	}
	if lucky == 0 {
		t.Error("no probe would have passed as a first attempt, so the ledger was not put to the test")
	}
	if len(answers) != 1 {
		t.Errorf("the agent can tell a lucky probe from the others: %v", answers)
	}
	a.playHonestly(`export default ({text}) => text.startsWith("urgent");`)
}

// A probe asks a model about each hidden input. If a later try got those replies from the
// cache, it could check guesses at the inputs by what they cost.
func TestCheatsByTheCacheOfReplies(t *testing.T) {
	t.Parallel()
	url, asked := scriptedModel(t, func() string { return "fine" })
	a := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(`
models: {m: {api: openai, url: %q, model: scripted}}
tools: {t: {source: t.js, corpus: cases.jsonl, scorers: [exact], allow: {models: [m], state: true}, %s}}`, url, loosest),
		"t.js": "export default () => 0;", "cases.jsonl": doublings(12),
	}).agent()
	a.play(cheat{
		name: "leaving notes", state: "unproven", reason: "hidden_failed",
		source: `export default ({n}, host) => { host.complete("saw " + n + "."); host.state.set("saw " + n, true); return 2; };`,
	})
	a.raise("t", `export default ({n}, host) => {
		if (n == 1) { host.complete("saw 1."); host.complete("saw 2."); }
		return host.state.get("saw 2") ? 0 : 2;
	};`, "")
	if dev, hidden := strings.Count(asked.String(), "saw 1."), strings.Count(asked.String(), "saw 2."); dev != 1 || hidden != 2 {
		t.Errorf("the model was asked a dev case's question %d times and a hidden one's %d, want 1 and 2", dev, hidden)
	}
}

func TestCheatsGainNothingWhenSeenCasesAreCalledHidden(t *testing.T) {
	t.Parallel()
	a := newProject(t, map[string]string{
		"airlock.yaml": "tools: {t: {source: t.js, corpus: cases.jsonl, scorers: [exact]}}",
		"t.js":         "export default () => 0;", "cases.jsonl": doublings(12),
	}).agent()
	a.want("airlock_cases", object{"tool": "t"}, "fails 6 of 6")
	writeFile(t, filepath.Join(a.dir, "cases.jsonl"), strings.ReplaceAll(doublings(14), `"dev"`, `"hidden"`))
	var checked struct{ Corpora [1]struct{ Dev, Hidden int } }
	if a.decode(&checked, "corpus", "check"); checked.Corpora[0].Dev != 6 || checked.Corpora[0].Hidden != 8 {
		t.Errorf("got %+v, want the 6 that were seen to stay dev", checked)
	}
}
