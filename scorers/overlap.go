package scorers

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
	"github.com/airlock/airlock/sdk"
)

// OverlapConfig is the config of [TokenF1].
type OverlapConfig struct {
	References
	Threshold
}

// TokenF1 scores the F1 of the output's words against a reference's, without
// English articles.
func TokenF1(c Case[OverlapConfig]) (sdk.Score, error) {
	return c.Config.best(c.Output, c.Expected, func(got, want []string) sdk.Score {
		if bare := withoutArticles(want); len(bare) > 0 { // or "A" could never be the answer
			got, want = withoutArticles(got), bare
		}
		return gramOverlap(got, want, 1)
	})
}

func withoutArticles(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(w string) bool { return w == "a" || w == "an" || w == "the" })
}

// RougeConfig is the config of [Rouge].
type RougeConfig struct {
	OverlapConfig
	N json.RawMessage `json:"n"` // a number, or "L"
}

// maxOrder is the longest n-gram that a config may ask for.
const maxOrder = 9

// Rouge scores the F1 of ROUGE-N or ROUGE-L.
func Rouge(c Case[RougeConfig]) (sdk.Score, error) {
	order := "1"
	if c.Config.N != nil {
		order = value.Text(c.Config.N)
	}
	if strings.EqualFold(order, "L") {
		return c.Config.best(c.Output, c.Expected, func(got, want []string) sdk.Score {
			return overlap(commonSubsequence(got, want), len(got), len(want), "words, in order,")
		})
	}
	n, _ := strconv.Atoi(order) // what is no number is out of range too
	if n < 1 || n > maxOrder {
		return sdk.Score{}, fmt.Errorf("config.n is %.20s: use 1 to %d, or L", order, maxOrder)
	}
	return c.Config.best(c.Output, c.Expected, func(got, want []string) sdk.Score {
		return gramOverlap(got, want, min(n, len(want)))
	})
}

// best is the highest score that the output's words get against any one reference's.
func (c OverlapConfig) best(output, label json.RawMessage, compare func(got, want []string) sdk.Score) (sdk.Score, error) {
	return c.onWords(output, label, func(got []string, references [][]string) (best sdk.Score) {
		for i, want := range references {
			if s := compare(got, want); i == 0 || s.Score > best.Score {
				best = s
			}
		}
		return best
	})
}

// onWords calls score with the words of the output and of each reference.
func (c OverlapConfig) onWords(output, label json.RawMessage, score func(got []string, references [][]string) sdk.Score) (sdk.Score, error) {
	raws, err := c.or(label)
	if err != nil {
		return sdk.Score{}, err
	}
	references := make([][]string, len(raws))
	for i, raw := range raws {
		if references[i] = words.Split(value.Prose(raw)); len(references[i]) == 0 {
			return sdk.Score{}, fmt.Errorf("the reference %s has no words: use exact or levenshtein", value.Clip(string(raw)))
		}
	}
	if tooLong(output, raws...) {
		return failTooLong()
	}
	return c.apply(score(words.Split(value.Prose(output)), references))
}

func gramOverlap(got, want []string, n int) sdk.Score {
	a, b, items := grams(got, n), grams(want, n), "words"
	if n > 1 {
		items = strconv.Itoa(n) + "-grams"
	}
	return overlap(takeFrom(count(b), a), len(a), len(b), items)
}

// grams lists each run of n words. They share one string.
func grams(list []string, n int) []string {
	text := strings.Join(list, " ") + " "
	found := make([]string, 0, len(list))
	start, end := 0, 0
	for i, word := range list {
		if end += len(word) + 1; i+1 >= n {
			found = append(found, text[start:end])
			start += len(list[i+1-n]) + 1
		}
	}
	return found
}

func count(items []string) map[string]int {
	counts := make(map[string]int, len(items))
	for _, item := range items {
		counts[item]++
	}
	return counts
}

// takeFrom counts the items that stock has, using each up, so that saying a
// thing again earns nothing.
func takeFrom(stock map[string]int, items []string) (taken int) {
	for _, item := range items {
		if stock[item] > 0 {
			stock[item]--
			taken++
		}
	}
	return taken
}

// commonSubsequence is the length of the longest one. Like distance, it fills
// the usual table 64 rows at a time: a zero bit is a row where the length rises.
func commonSubsequence(got, want []string) (length int) {
	ids := make(map[string]int, len(want))
	for i, word := range want {
		ids[word] = i
	}
	var columns []int
	for _, word := range got {
		if id, ok := ids[word]; ok {
			columns = append(columns, id)
		}
	}
	masks, carries := make([]uint64, len(want)), make([]uint64, len(columns))
	for rows := range slices.Chunk(want, 64) {
		clear(masks)
		for i, word := range rows {
			masks[ids[word]] |= 1 << i
		}
		v := ^uint64(0)
		for j, id := range columns {
			var sum uint64
			sum, carries[j] = bits.Add64(v, v&masks[id], carries[j])
			v = sum | v&^masks[id]
		}
		length += bits.OnesCount64(^v)
	}
	return length
}
