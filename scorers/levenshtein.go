package scorers

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/airlock/airlock/sdk"
)

// LevenshteinConfig is the config of [Levenshtein].
type LevenshteinConfig struct {
	Value json.RawMessage `json:"value"`
	Folding
	Threshold
}

// maxCells is the size of a table of distances that takes a few seconds to fill.
const maxCells = 1 << 32

// Levenshtein scores 1 - distance / longer length, in code points. A string is
// compared as its text, and any other value as canonical JSON.
func Levenshtein(c Case[LevenshteinConfig]) (sdk.Score, error) {
	want, err := reference("value", c.Config.Value, c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	d, longer := 0, 0
	if !bytes.Equal(c.Output, want) {
		a, b := []rune(c.Config.text(c.Output)), []rune(c.Config.text(want))
		stuffed := len(a) > 2*len(b)
		longer = max(len(a), len(b))
		if a, b = withoutCommonEnds(a, b); stuffed && len(a)*len(b) > maxCells {
			return failOverLimit("the output is over twice the reference's length, and too long to compare")
		}
		d = distance(a, b)
	}
	score := sdk.Score{Score: 1, Metrics: map[string]float64{"distance": float64(d)}}
	if d > 0 {
		score.Score = float64(longer-d) / float64(longer)
		score.Reason = "edit distance " + strconv.Itoa(d) + " over " + strconv.Itoa(longer) + " code points"
	}
	return c.Config.apply(score)
}

func withoutCommonEnds(a, b []rune) ([]rune, []rune) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// distance is the Levenshtein distance, by Myers's bit-parallel method: it
// fills the usual table 64 rows at a time, keeping only the differences
// between neighbouring cells.
func distance(a, b []rune) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	steps := slices.Repeat([]int8{1}, len(b)) // along the top row
	for rows := range slices.Chunk(a, 64) {
		advance(steps, rows, b)
	}
	d := len(a)
	for _, step := range steps {
		d += int(step)
	}
	return d
}

// advance turns steps, the differences along the row above a band of up to 64
// rows, into those along the band's last row. In the names, v and h are the
// vertical and horizontal differences, and p and m those that are +1 and -1.
func advance(steps []int8, rows, columns []rune) {
	var matches runeMasks
	for i, r := range rows {
		matches.add(r, 1<<i)
	}
	last := len(rows) - 1
	pv, mv := ^uint64(0), uint64(0)
	for j, r := range columns {
		plusIn, minusIn := uint64(steps[j]+1)>>1, uint64(1-steps[j])>>1
		eq := matches.get(r)
		xv := eq | mv
		eq |= minusIn
		xh := (((eq & pv) + pv) ^ pv) | eq
		ph, mh := mv|^(xh|pv), pv&xh
		steps[j] = int8(ph>>last&1) - int8(mh>>last&1)
		ph, mh = ph<<1|plusIn, mh<<1|minusIn
		pv, mv = mh|^(xv|ph), ph&xv
	}
}

// runeMasks maps a rune to the rows that hold it, without hashing for ASCII.
type runeMasks struct {
	ascii [utf8.RuneSelf]uint64
	other map[rune]uint64
}

func (m *runeMasks) add(r rune, bit uint64) {
	if r < utf8.RuneSelf {
		m.ascii[r] |= bit
		return
	}
	if m.other == nil {
		m.other = map[rune]uint64{}
	}
	m.other[r] |= bit
}

func (m *runeMasks) get(r rune) uint64 {
	if r < utf8.RuneSelf {
		return m.ascii[r]
	}
	return m.other[r]
}
