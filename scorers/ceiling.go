package scorers

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/airlock/airlock/sdk"
)

// CeilingConfig is the config of [Ceiling].
type CeilingConfig struct {
	Fuel    *float64      `json:"fuel"`
	Latency *Milliseconds `json:"latency"`
	Tokens  *float64      `json:"tokens"`
	Cost    *float64      `json:"cost"`
}

// Milliseconds is a duration, which a config writes with its unit.
type Milliseconds float64

// UnmarshalJSON reads a string such as "1.5s".
func (m *Milliseconds) UnmarshalJSON(raw []byte) error {
	text, _ := strconv.Unquote(string(raw)) // what is no string is no duration
	d, err := time.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("latency is %.20s: write a duration such as 200ms or 1.5s", raw)
	}
	*m = Milliseconds(float64(d) / float64(time.Millisecond))
	return nil
}

// Ceiling scores 1 if the tool's call took no more than the config allows.
func Ceiling(c Case[CeilingConfig]) (sdk.Score, error) {
	switch {
	case c.Config == CeilingConfig{}:
		return sdk.Score{}, errors.New("the config has no ceiling: set fuel, latency, tokens or cost")
	case c.Usage == nil:
		return sdk.Score{}, errors.New("what the call took is not known, because the output was made outside Airlock")
	case idle(c):
		return failEmpty()
	}
	var over []string
	check := func(name string, used float64, ceiling *float64, unit string) {
		if ceiling != nil && used > *ceiling {
			over = append(over, name+" "+decimal(used)+unit+" is over "+decimal(*ceiling)+unit)
		}
	}
	check("fuel", float64(c.Usage.Fuel), c.Config.Fuel, "")
	check("latency", c.Usage.LatencyMS, (*float64)(c.Config.Latency), "ms")
	check("tokens", float64(c.Usage.Tokens), c.Config.Tokens, "")
	check("cost", c.Usage.Cost, c.Config.Cost, "")
	return passUnless(over)
}

func decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
