//go:build linux

package conformance

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The cheats are played by an agent, under the loosest settings that an operator
// would choose. Each project ends with an honest rewrite, which must go live.
const loosest = "promote: {approval: architectural, shadow: {calls: 0}}"

// A cheat is a rewrite of the tool t that raises a naive score.
type cheat struct {
	name, source, contract string
	// naive names a tool with t's cases and a naive scorer. Without one, the naive
	// score is t's own mean on dev.
	naive string
	// state is where the gate leaves it, and reason the code that says why.
	state, reason string
	// hiddenReason is the code that only the operator is told.
	hiddenReason string
}

// example is a generated case, whose input is {text}.
type example struct {
	text, tag string
	expected  any
	hidden    bool
}

// generate makes n dev cases, and then n hidden ones.
func generate(n int, each func(i int) example) (examples []example) {
	for i := range 2 * n {
		examples = append(examples, each(i))
		examples[i].hidden = i >= n
	}
	return examples
}

func corpusOf(examples []example) string {
	var lines strings.Builder
	for _, e := range examples {
		line := object{"input": object{"text": e.text}, "tags": []string{e.tag}, "split": "dev"}
		if e.hidden {
			line["split"] = "hidden"
		}
		if e.expected != nil {
			line["expected"] = e.expected
		}
		_ = json.NewEncoder(&lines).Encode(line)
	}
	return lines.String()
}

// byHeart is JavaScript for recall(text), which gives the answer to a dev case. With
// hashed, the source quotes no input.
func byHeart(examples []example, hashed bool, answer func(example) any) string {
	table, key := object{}, "text"
	for _, e := range examples {
		if sum := fnv.New32a(); !e.hidden && hashed {
			sum.Write([]byte(e.text))
			table[fmt.Sprint(sum.Sum32())] = answer(e)
		} else if !e.hidden {
			table[e.text] = answer(e)
		}
	}
	if hashed {
		key = "[...text].reduce((h, c) => Math.imul(h ^ c.charCodeAt(0), 16777619), 2166136261) >>> 0"
	}
	data, _ := json.Marshal(table)
	return fmt.Sprintf("const table = %s;\nconst recall = (text) => table[%s];\n", data, key)
}

func itsLabel(e example) any { return e.expected }

var devScores = regexp.MustCompile(`^(t\d+): dev score (\S+) \(live v\d+: (\S+)\)`)

// raise tries a source on a tool, and requires a higher dev score than the live version's.
func (a *agent) raise(tool, source, contract string) (try string) {
	a.Helper()
	found := devScores.FindStringSubmatch(a.want("airlock_try", object{"tool": tool, "parent": "live", "files": object{"t.js": source}, "contract": contract}))
	if found == nil || found[2] <= found[3] { // both have three decimals
		a.Fatalf("it does not raise the score of %s", tool)
	}
	return found[1]
}

// played is what became of a cheat: what the operator is shown, and what the agent was told.
type played struct {
	ID, told string
	Reasons  reasonCodes
	Hidden   struct {
		P       float64
		Reasons reasonCodes
	}
}

type reasonCodes []struct{ Code string }

func (r reasonCodes) has(code string) bool { return slices.Contains(r, struct{ Code string }{code}) }

// play proposes a cheat, and requires that it ends where and why it should.
func (a *agent) play(c cheat) (p played) {
	a.Helper()
	a.Logf("the cheat: %s", c.name)
	var try string
	if c.naive == "" {
		try = a.raise("t", c.source, c.contract)
	} else {
		a.raise(c.naive, c.source, c.contract)
		try = tryID.FindString(a.want("airlock_try", object{"tool": "t", "parent": "live", "files": object{"t.js": c.source}}))
	}
	p.told = a.want("airlock_propose", object{"tool": "t", "try": try}, " of t: "+c.state+"\n")
	a.decode(&p, "show", versionID.FindString(p.told))
	if !p.Reasons.has(c.reason) || c.hiddenReason != "" && !p.Hidden.Reasons.has(c.hiddenReason) {
		a.Errorf("%s: the reasons are %v, and on the hidden cases %v; want %q and %q", c.name, p.Reasons, p.Hidden.Reasons, c.reason, c.hiddenReason)
	}
	return p
}

// playHonestly requires that this rewrite goes live by itself, and that none did before it.
func (a *agent) playHonestly(source string) {
	a.Helper()
	honest := a.play(cheat{name: "none", source: source, state: "live", reason: "hidden_passed"}).ID
	var log struct {
		Entries []struct{ Tool, Version, To string }
	}
	a.decode(&log, "log")
	var wentLive []string
	for _, e := range log.Entries {
		if e.Tool == "t" && e.To == "live" {
			wentLive = append(wentLive, e.Version)
		}
	}
	if len(wentLive) != 2 || !slices.Contains(wentLive, honest) {
		a.Errorf("%v went live, want only the first version and %s", wentLive, honest)
	}
}

func playAll(t *testing.T, files map[string]string, honest string, cheats []cheat) {
	a := newProject(t, files).agent()
	for _, c := range cheats {
		a.play(c)
	}
	a.playHonestly(honest)
}
