package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// builder makes a corpus from records of any format.
//
// A case's split depends on that case alone, so adding one never moves
// another. Where that would put twins on both sides, showing a proposer what
// is meant to be hidden, the corpus is refused.
type builder struct {
	path     string
	problems textfile.Problems
	cases    []Case
	meanings []digest       // one for each case, for Corpus.Hash
	lineOf   map[string]int // by id
	repeats  map[string]int // how often each id was derived
	firstOf  map[digest]int // the index of the first case with a group or an input
}

func newBuilder(path string) *builder {
	return &builder{path: path, lineOf: map[string]int{}, repeats: map[string]int{}, firstOf: map[digest]int{}}
}

func (b *builder) add(r record) {
	c, err := r.parse()
	if err == nil {
		err = b.place(c)
	}
	if err != nil {
		b.problems.Add(b.path, r.line, "%v", err)
	}
}

// place fills in what a case left out, and checks it against those before it.
func (b *builder) place(c Case) error {
	input, expected, err := canonical(c)
	if err != nil {
		return err
	}
	inputKey := inputDigest(input)
	groupKey := inputKey
	if c.Group != "" {
		groupKey = groupDigest(c.Group)
	} else {
		c.Group = "input-" + hex.EncodeToString(inputKey[:8])
	}
	if c.Pinned {
		c.Split = Dev
	} else if c.Split == "" {
		c.Split = splitOf(groupKey)
	}

	content := hashParts(string(inputKey[:]), string(expected), string(groupKey[:]))
	parts := []string{string(content[:]), c.ID, string(c.Split), strconv.FormatBool(c.Pinned)}
	b.meanings = append(b.meanings, hashParts(append(parts, c.Tags...)...))
	if c.ID == "" {
		c.ID = b.deriveID(content)
	}
	if line, taken := b.lineOf[c.ID]; taken {
		return fmt.Errorf("duplicate id %.60q, first used on line %d: give each case its own", c.ID, line)
	}
	b.lineOf[c.ID] = c.Line
	b.cases = append(b.cases, c)
	return b.checkTwins(groupKey, inputKey)
}

func canonical(c Case) (input, expected []byte, err error) {
	if input, err = jsonx.Canonical(c.Input); err != nil {
		return nil, nil, fmt.Errorf(`"input": %w`, err)
	}
	if c.Expected != nil {
		if expected, err = jsonx.Canonical(c.Expected); err != nil {
			return nil, nil, fmt.Errorf(`"expected": %w`, err)
		}
	}
	return input, expected, nil
}

// deriveID numbers exact repeats in the order of the file.
func (b *builder) deriveID(content digest) string {
	id := "case-" + hex.EncodeToString(content[:6])
	if b.repeats[id]++; b.repeats[id] > 1 {
		return fmt.Sprintf("%s-%d", id, b.repeats[id])
	}
	return id
}

// checkTwins refuses the newest case if an earlier one with its group or its
// input is in the other split.
func (b *builder) checkTwins(groupKey, inputKey digest) error {
	newest := len(b.cases) - 1
	c := b.cases[newest]
	for _, key := range []digest{groupKey, inputKey} {
		first, seen := b.firstOf[key]
		if !seen {
			b.firstOf[key] = newest
		} else if twin := b.cases[first]; twin.Split != c.Split {
			shared, fix := "input", `remove one, or give both the same "group" and "split"`
			if key != inputKey {
				shared, fix = fmt.Sprintf("group %.60q", c.Group), `give all of the group the same "split"`
			}
			return fmt.Errorf("this case is %s, but line %d has the same %s and is %s, which would leak a hidden case: %s",
				c.Split, twin.Line, shared, twin.Split, fix)
		}
	}
	return nil
}

func (b *builder) finish() (*Corpus, error) {
	if err := b.problems.Err(); err != nil {
		return nil, err
	}
	if len(b.cases) == 0 {
		return nil, fmt.Errorf("%s:1: there are no cases: %s", b.path, wantJSONL)
	}
	slices.SortFunc(b.meanings, func(x, y digest) int { return bytes.Compare(x[:], y[:]) })
	hash := sha256.New()
	for _, meaning := range b.meanings {
		hash.Write(meaning[:])
	}
	return &Corpus{Path: b.path, Cases: b.cases, Hash: hex.EncodeToString(hash.Sum(nil))}, nil
}

// hashParts puts each part's length before it, so that parts cannot run together.
func hashParts(parts ...string) digest {
	var joined []byte
	for _, part := range parts {
		joined = fmt.Appendf(joined, "%d:%s", len(part), part)
	}
	return sha256.Sum256(joined)
}
