package workshop

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/eval"
)

// spread orders the results that have these indexes so that the first few differ as
// much as they can: one of each kind, then a second of each, and so on. The commonest
// kinds come first, and the seed decides the rest.
func spread(results []eval.Result, picked []int, seed string) []int {
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed))))
	picked = slices.Clone(picked)
	random.Shuffle(len(picked), func(a, b int) { picked[a], picked[b] = picked[b], picked[a] })

	kinds, turn, count := map[int]string{}, map[int]int{}, map[string]int{}
	for _, i := range picked {
		kind := kindOf(&results[i])
		kinds[i], turn[i] = kind, count[kind]
		count[kind]++
	}
	slices.SortStableFunc(picked, func(a, b int) int { return cmp.Or(turn[a]-turn[b], count[kinds[b]]-count[kinds[a]]) })
	return picked
}

// particulars matches what differs between two errors of one kind.
var particulars = regexp.MustCompile(`"[^"]*"|'[^']*'|\d+`)

// kindOf is the same for the cases that have the same tags and fail alike: with one
// error, or by the same scorers and in the same fields.
func kindOf(r *eval.Result) string {
	parts := slices.Clone(r.Tags)
	if r.Error != nil {
		message, _, _ := strings.Cut(r.Error.Message, "\n")
		parts = append(parts, string(r.Error.Code), particulars.ReplaceAllString(cut(message, maxName), ""))
	}
	for _, s := range r.Scores {
		if s.Passed() {
			continue
		}
		parts = append(parts, s.Scorer)
		for _, name := range slices.Sorted(maps.Keys(s.Metrics)) {
			if s.Metrics[name] > 0 && (strings.HasPrefix(name, "fp:") || strings.HasPrefix(name, "fn:")) {
				parts = append(parts, name)
			}
		}
	}
	return strings.Join(parts, "\x00")
}
