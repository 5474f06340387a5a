package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host"
)

const (
	maxFaults = 100
	maxNotes  = 20
)

// errEnough ends the reading of a file that has shown maxFaults.
var errEnough = errors.New("enough faults")

// builder makes a corpus from a file of any format. Each format's reader turns
// a case into a JSON object, so all else is the same for them all.
//
// A case's split depends on that case alone, so adding one never moves
// another. Where that would put twins on both sides, showing a proposer what
// is meant to be hidden, the corpus is refused.
type builder struct {
	Corpus
	opts    Options
	file    *counted
	packed  bool
	lenient bool // see lateKeys

	faults   []Note
	noted    map[string]bool // by subject
	meanings []digest        // one for each case, for Corpus.Hash
	lineOf   map[string]int  // by id
	repeats  map[string]int  // how often each derived id came again
	// firstOf has the index of the first case with a group or an input, by half of its digest.
	firstOf map[[16]byte]int32

	keys, keyNamed map[string]*key // as written, and by name
	parsed         int             // the number of cases tried

	// These are reused for each case.
	record    record
	scratch   bytes.Buffer
	canonical []byte
}

func newBuilder(path string, file *counted, opts *Options) *builder {
	b := &builder{
		Corpus: Corpus{Path: path}, file: file, noted: map[string]bool{},
		lineOf: map[string]int{}, repeats: map[string]int{}, firstOf: map[[16]byte]int32{},
		keys: map[string]*key{}, keyNamed: map[string]*key{},
	}
	if opts != nil {
		b.opts = *opts
	}
	return b
}

func (b *builder) errorAt(line int, cause error) error {
	return fmt.Errorf("%s:%d: %w", b.Path, line, cause)
}

// fault records what is wrong with one case. It returns an error if reading should stop.
func (b *builder) fault(line int, cause error) error {
	if b.faults = append(b.faults, Note{line, cause.Error()}); len(b.faults) == maxFaults {
		b.faults = append(b.faults, Note{line, fmt.Sprintf("reading stopped here, after %d faults", maxFaults)})
		return errEnough
	}
	return nil
}

// note says something once for each subject.
func (b *builder) note(subject string, line int, format string, args ...any) {
	if !b.noted[subject] && len(b.Notes) < maxNotes {
		b.noted[subject] = true
		b.Notes = append(b.Notes, Note{line, fmt.Sprintf(format, args...)})
	}
}

// add takes one case, as valid JSON with no white space. It returns an error if
// reading should stop.
func (b *builder) add(line int, object []byte) error {
	switch {
	case len(object) > host.MaxInput:
		return b.errorAt(line, errCaseTooBig)
	case b.packed && len(b.Cases) == maxUnpackedCases:
		return b.errorAt(line, fmt.Errorf("a compressed file is over the limit of %d cases: unpack it", maxUnpackedCases))
	}
	err := b.parse(line, object)
	if err == nil {
		err = b.place(&b.record)
	}
	if err != nil {
		return b.fault(line, err)
	}
	return nil
}

var errCaseTooBig = fmt.Errorf("the case is over the limit of %d MiB", maxCaseMiB)

// place fills in what a case left out, and checks it against those before it.
func (b *builder) place(r *record) error {
	inputKey, err := b.inputKey(r)
	if err != nil {
		return err
	}
	groupKey := inputKey
	if r.Group != "" {
		groupKey = groupDigest(r.Group)
	} else {
		r.Group = hexName("input-", inputKey[:8])
	}
	if r.Pinned {
		r.Split = Dev
	} else if r.Split == "" {
		r.Split = splitOf(groupKey)
	}

	expected, err := b.canonicalOf("expected", r.Expected)
	if err != nil {
		return err
	}
	content := hashParts(inputKey[:], expected, groupKey[:])
	meaning, err := b.meaning(r, content)
	if err != nil {
		return err
	}
	if r.ID == "" {
		r.ID = b.deriveID(content)
	}
	if line, taken := b.lineOf[r.ID]; taken {
		return fmt.Errorf("duplicate id %.60q, first used on line %d: give each case its own", r.ID, line)
	}
	b.keep(r, meaning)
	return b.checkTwins(groupKey, inputKey)
}

func (b *builder) keep(r *record, meaning digest) {
	b.makeRoom()
	b.Cases, b.meanings = append(b.Cases, r.Case), append(b.meanings, meaning)
	b.lineOf[r.ID] = r.Line
	b.Recorded = b.Recorded || r.Recorded != nil
	if r.added.After(b.Newest) {
		b.Newest = r.added
	}
}

// makeRoom grows a large corpus in few steps, since small ones would leave copies
// behind of several times its size. How much of the file the cases so far took
// says how many there will be.
func (b *builder) makeRoom() {
	n := int64(len(b.Cases))
	if n < 1024 || n < int64(cap(b.Cases)) {
		return
	}
	room := 2 * n
	if guess := n * b.file.size / b.file.done * 9 / 8; guess > n*5/4 {
		room = min(guess, 32*n)
	}
	// Unlike slices.Grow, make leaves the room untouched, so what is never used takes no memory.
	b.Cases = append(make([]Case, 0, room), b.Cases...)
	b.meanings = append(make([]digest, 0, room), b.meanings...)
}

// checkTwins refuses the newest case if an earlier one with its group or its
// input is in the other split.
func (b *builder) checkTwins(groupKey, inputKey digest) error {
	newest := len(b.Cases) - 1
	c := &b.Cases[newest]
	for _, key := range []digest{groupKey, inputKey} {
		first, seen := b.firstOf[[16]byte(key[:])]
		if !seen {
			b.firstOf[[16]byte(key[:])] = int32(newest)
		} else if twin := &b.Cases[first]; twin.Split != c.Split {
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

func (b *builder) finish() *Corpus {
	slices.SortFunc(b.meanings, func(x, y digest) int { return bytes.Compare(x[:], y[:]) })
	hash := sha256.New()
	for i := range b.meanings {
		hash.Write(b.meanings[i][:])
	}
	c := b.Corpus // a copy, so that the builder can be freed
	c.Hash = hex.EncodeToString(hash.Sum(nil))
	return &c
}
