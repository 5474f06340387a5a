package corpus

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// The values come from Python's hashlib and json. A failure here means that
// hidden cases would move into view. Fix the code.
func TestSplitIsFrozen(t *testing.T) {
	for format, want := range map[string]string{
		`{"input": 0, "group": "g%d"}`:              "ddhdhdhhddhhhhdhddhhhddd",
		`{"input": {"text": "\u00e9<", "n": %d.0}}`: "dhdddhhhhhhdhhhdddddhhdh",
	} {
		got := ""
		for i := range len(want) {
			got += string(mustParse(t, fmt.Sprintf(format, i)).Cases[0].Split[:1])
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", format, got, want)
		}
	}
}

// Derived names are stored with evidence, so they must not change either.
func TestDerivedNames(t *testing.T) {
	var got []string
	for _, c := range mustParse(t, `{"input":1}`, `{"input":1.0}`, `{"input":1,"expected":2}`).Cases {
		got = append(got, c.ID+" "+c.Group)
	}
	want := []string{
		"case-7c02e22399aa input-40582a23789df52d",
		"case-7c02e22399aa-2 input-40582a23789df52d",
		"case-f2e61262e209 input-40582a23789df52d",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTwinsMayNotStraddle(t *testing.T) {
	const hidden = `{"input":1,"group":"g2"}`
	for twin, shared := range map[string]string{
		`{"input":2,"group":"g2","pinned":true}`: `group "g2"`,
		`{"input":2,"group":"g2","split":"dev"}`: `group "g2"`,
		`{"input":1.0,"group":"g0"}`:             "input",
		`{"input":1,"pinned":true}`:              "input",
	} {
		want := "c.jsonl:2: this case is dev, but line 1 has the same " + shared + " and is hidden"
		if _, err := parse(hidden, twin); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", twin, err)
		}
		if _, err := parse(twin, hidden); !strings.Contains(fmt.Sprint(err), "would leak") {
			t.Errorf("%s first: got %v", twin, err)
		}
	}
	if c := mustParse(t, `{"input":1,"group":"g2","split":"dev"}`, `{"input":2,"group":"g2","pinned":true}`); len(c.Only(Dev)) != 2 {
		t.Error("the fix that the error suggests does not work")
	}
}

func TestAddingAndReorderingMovesNoCase(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		input, label := rapid.IntRange(0, 30).Draw(t, "input"), rapid.IntRange(0, 2).Draw(t, "label")
		group := []string{"", "a", "b", "c", ""}[input%5]
		return fmt.Sprintf(`{"input":%d,"expected":%d,"group":%q}`, input, label, group)
	})
	places := func(c *Corpus) map[string]string {
		byID := map[string]string{}
		for _, each := range c.Cases {
			byID[each.ID] = fmt.Sprintf("%s %s %s %s", each.Input, each.Expected, each.Group, each.Split)
		}
		return byID
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 20).Draw(t, "lines")
		all := slices.Concat(lines, rapid.SliceOfN(line, 0, 20).Draw(t, "added"))
		shuffled := mustParse(t, rapid.Permutation(all).Draw(t, "shuffled")...)
		after := places(shuffled)
		for id, before := range places(mustParse(t, lines...)) {
			if after[id] != before {
				t.Fatalf("%s was %s and is %s", id, before, after[id])
			}
		}
		if shuffled.Hash != mustParse(t, all...).Hash {
			t.Fatal("the hash changed with the order")
		}
	})
}
