package scorers

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
	"github.com/airlock/airlock/sdk"
)

// WordCountConfig is the config of [WordCount].
type WordCountConfig struct {
	Min *int `json:"min"`
	Max *int `json:"max"`
}

// WordCount scores 1 if the number of words is in range. Unless the config says
// otherwise, saying nothing is not a way to be brief.
func WordCount(c Case[WordCountConfig]) (sdk.Score, error) {
	most := *cmp.Or(c.Config.Max, new(math.MaxInt))
	least := *cmp.Or(c.Config.Min, new(min(1, most)))
	if c.Config == (WordCountConfig{}) || least < 0 || least > most {
		return sdk.Score{}, errors.New("set config.min, config.max or both, with 0 <= min <= max")
	}
	n := 0
	for range words.All(value.Prose(c.Output)) {
		n++
	}
	s := sdk.Score{Pass: new(least <= n && n <= most), Metrics: map[string]float64{"words": float64(n)}}
	switch {
	case n < least:
		s.Reason = fmt.Sprintf("%d words, under the minimum of %d", n, least)
	case n > most:
		s.Reason = fmt.Sprintf("%d words, over the maximum of %d", n, most)
	default:
		s.Score = 1
	}
	return s, nil
}
