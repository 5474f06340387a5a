package rollout

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// A key stands for a case without holding any of it. It is hashes of its input,
// its label, its split and the rest, so that two cases that start alike are alike so far.
// It only words a change: the corpus's hash says whether there is one.
const (
	toInput = 8
	toLabel = toInput + 4
	toSplit = toLabel + 1
	keySize = toSplit + 4
)

// caseKeys returns those of the cases, one after the other.
func caseKeys(cases []corpus.Case) []byte {
	all := make([]byte, 0, len(cases)*keySize)
	hash := fnv.New64a()
	sum := func(data []byte) uint64 {
		hash.Reset()
		hash.Write(data)
		return hash.Sum64()
	}
	for i := range cases {
		c := &cases[i]
		input, _ := jsonx.Canonical(c.Input)
		label, _ := jsonx.Canonical(c.Expected) // it may have none
		rest := []byte(c.ID + "\n" + c.Group + "\n" + strconv.FormatBool(c.Pinned) + strings.Join(c.Tags, "\n"))
		if len(c.Recorded)+len(c.Asserts) > 0 {
			more, _ := json.Marshal([]any{c.Recorded, c.Asserts}) // they were read from JSON
			rest = append(rest, more...)
		}
		all = binary.BigEndian.AppendUint64(all, sum(input))
		all = binary.BigEndian.AppendUint32(all, uint32(sum(label)))
		all = append(all, c.Split[0])
		all = binary.BigEndian.AppendUint32(all, uint32(sum(rest)))
	}
	return all
}

// corpusChange words how two lists of keys differ. A case is known by its input,
// since an ID that the file leaves out changes with the label.
func corpusChange(before, after []byte) string {
	alike := func(length int) (pairs int) {
		unpaired := map[string]int{}
		for one := range slices.Chunk(before, keySize) {
			unpaired[string(one[:length])]++
		}
		for one := range slices.Chunk(after, keySize) {
			if unpaired[string(one[:length])] > 0 {
				unpaired[string(one[:length])]--
				pairs++
			}
		}
		return pairs
	}
	inputs, labels, splits, wholes := alike(toInput), alike(toLabel), alike(toSplit), alike(keySize)
	var parts []string
	say := func(n int, what string) {
		switch {
		case n == 0:
			return
		case len(parts) > 0:
		case n == 1:
			what = "case " + what
		default:
			what = "cases " + what
		}
		parts = append(parts, fmt.Sprint(n, " ", what))
	}
	say(len(after)/keySize-inputs, "added")
	say(len(before)/keySize-inputs, "removed")
	say(inputs-labels, "relabelled")
	say(labels-splits, "moved to the other split")
	say(splits-wholes, "with another id, group, tag, pin, recording or assertion")
	return strings.Join(parts, ", ")
}
