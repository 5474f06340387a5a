package corpus

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
)

// inputKey is the digest of the input. Outputs that come with no input are not
// twins for that, so each goes by what it does have.
func (b *builder) inputKey(r *record) (digest, error) {
	if r.Input != nil && string(r.Input) != "null" {
		input, err := b.canonicalOf("input", r.Input)
		return inputDigest(input), err
	}
	r.Input = json.RawMessage("{}")
	output, err := b.canonicalOf("output", r.Output)
	return hashParts([]byte("output"), []byte(r.ID), output), err
}

// canonicalOf returns a key's value in canonical form, until the next call.
func (b *builder) canonicalOf(key string, value []byte) (_ []byte, err error) {
	if value == nil {
		return nil, nil
	}
	if b.canonical, err = appendCanonical(b.canonical[:0], value); err != nil {
		return nil, fmt.Errorf("%q: %w", key, err)
	}
	return b.canonical, nil
}

// meaning is a case's share of Corpus.Hash. Stored evidence depends on it, so a
// key that is added to cases may count only where a case has it.
func (b *builder) meaning(r *record, content digest) (digest, error) {
	parts := appendPart(make([]byte, 0, onStack), content[:])
	for _, part := range append([]string{r.ID, string(r.Split), strconv.FormatBool(r.Pinned)}, r.Tags...) {
		parts = appendPart(parts, part)
	}
	meaning := sha256.Sum256(parts)
	for i, value := range [][]byte{r.recorded, r.asserts, r.Output} {
		if key := [...]string{"recorded", "assert", "output"}[i]; value != nil {
			canonical, err := b.canonicalOf(key, value)
			if err != nil {
				return meaning, err
			}
			meaning = hashParts([]byte(key), canonical, meaning[:])
		}
	}
	return meaning, nil
}

// deriveID numbers exact repeats in the order of the file.
func (b *builder) deriveID(content digest) string {
	id := hexName("case-", content[:6])
	if _, taken := b.lineOf[id]; !taken {
		return id
	}
	b.repeats[id]++
	return fmt.Sprintf("%s-%d", id, b.repeats[id]+1)
}

func hexName(prefix string, sum []byte) string {
	return string(hex.AppendEncode(append(make([]byte, 0, 32), prefix...), sum))
}

func hashParts(parts ...[]byte) digest {
	joined := make([]byte, 0, onStack)
	for _, part := range parts {
		joined = appendPart(joined, part)
	}
	return sha256.Sum256(joined)
}

// appendPart puts a part's length before it, so that parts cannot run together.
func appendPart[T string | []byte](joined []byte, part T) []byte {
	return append(append(strconv.AppendInt(joined, int64(len(part)), 10), ':'), part...)
}
