package scorers

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// SearchConfig is the config of [Contains] and [Regex].
type SearchConfig struct {
	References
	Folding
	Match string `json:"match"` // "all", which is the default, or "any"
}

// Contains scores 1 if the output's text holds all the references, or any.
func Contains(c Case[SearchConfig]) (sdk.Score, error) {
	references, err := c.Config.or(c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	text := c.Config.text(c.Output)
	var missing []string
	for _, r := range references {
		if !strings.Contains(text, c.Config.text(r)) {
			missing = append(missing, "does not contain "+quote(value.Text(r)))
		}
	}
	return c.Config.settle(missing, len(references))
}

// Regex scores 1 if all the patterns match in the output's text, or any.
func Regex(c Case[SearchConfig]) (sdk.Score, error) {
	references, err := c.Config.or(c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	if tooLong(c.Output) {
		return failTooLong()
	}
	text := value.Text(c.Output)
	var missing []string
	for _, r := range references {
		pattern := value.Text(r)
		if c.Config.IgnoreCase {
			pattern = "(?i)" + pattern
		}
		re, err := regexp.Compile(pattern)
		if err != nil {
			return sdk.Score{}, fmt.Errorf("%w (patterns are Go's, with no look-around or back-references)", err)
		}
		if !re.MatchString(text) {
			missing = append(missing, "does not match "+value.Clip(pattern))
		}
	}
	return c.Config.settle(missing, len(references))
}

func (c SearchConfig) settle(missing []string, total int) (sdk.Score, error) {
	if c.Match != "" && c.Match != "all" && c.Match != "any" {
		return sdk.Score{}, fmt.Errorf("config.match is %.20q: use all or any", c.Match)
	}
	if c.Match == "any" && len(missing) < total {
		return pass()
	}
	return passUnless(missing)
}

// PrefixConfig is the config of [StartsWith].
type PrefixConfig struct {
	References
	Folding
}

// StartsWith scores 1 if the output's text starts with one of the references.
func StartsWith(c Case[PrefixConfig]) (sdk.Score, error) {
	references, err := c.Config.or(c.Expected)
	if err != nil {
		return sdk.Score{}, err
	}
	text := c.Config.text(c.Output)
	var missing []string
	for _, r := range references {
		if strings.HasPrefix(text, c.Config.text(r)) {
			return pass()
		}
		missing = append(missing, "does not start with "+quote(value.Text(r)))
	}
	return passUnless(missing)
}
