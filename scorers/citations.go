package scorers

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
	"github.com/airlock/airlock/sdk"
)

// CitationsConfig is the config of [Citations].
type CitationsConfig struct {
	Source   value.Path `json:"source"` // in the input
	Field    string     `json:"field"`  // the key that holds a quotation; "quote" by default
	MinWords *int       `json:"min_words"`
}

// Citations scores whether the output's quotations occur in the source. Each
// that does not lowers the score, and no number of true ones wins it back.
func Citations(c Case[CitationsConfig]) (sdk.Score, error) {
	source, err := words.NewSource(c.Input, c.Config.Source)
	if err != nil {
		return sdk.Score{}, err
	}
	if tooLong(c.Output) {
		return failTooLong()
	}
	minWords := *cmp.Or(c.Config.MinWords, new(3))
	_, isText := value.String(c.Output)
	found, seen := 0, map[string]bool{}
	var problems []string
	for _, quotation := range c.Config.quotations(value.Decode(c.Output)) {
		phrase := words.Split(quotation)
		key, short := strings.Join(phrase, " "), len(phrase) < minWords
		switch {
		case seen[key] || short && isText: // prose puts single words in quotes for other reasons
		case short:
			problems = append(problems, fmt.Sprintf("under %d words: %s", minWords, quote(quotation)))
		case source.Has(phrase):
			found++
		default:
			problems = append(problems, "not in the source: "+quote(quotation))
		}
		seen[key] = true
	}
	return citationScore(found, problems), nil
}

func citationScore(found int, problems []string) sdk.Score {
	s := sdk.Score{
		Pass:    new(found > 0 && len(problems) == 0),
		Reason:  summarise(problems, len(problems)),
		Metrics: map[string]float64{"found": float64(found), "not_found": float64(len(problems))},
	}
	if found > 0 {
		s.Score = 1 / float64(1+len(problems))
	} else if len(problems) == 0 {
		s.Reason = "the output has no quotation"
	}
	return s
}

// quotations are the quoted passages of a text, the strings of a list, and the
// members named by Field at any depth.
func (c CitationsConfig) quotations(output any) (found []string) {
	if text, ok := output.(string); ok {
		return quotedPassages(text)
	}
	for step, child := range value.Children(output) {
		if text, ok := child.(string); ok && step.InList {
			found = append(found, text)
		}
	}
	return membersNamed(found, cmp.Or(c.Field, "quote"), output, false)
}

// membersNamed appends the strings that are under a key, or in a list under it.
func membersNamed(found []string, key string, v any, under bool) []string {
	if text, ok := v.(string); ok && under {
		return append(found, text)
	}
	for step, child := range value.Children(v) {
		found = membersNamed(found, key, child, step.InList && under || step.Key == key)
	}
	return found
}

var closingMarks = map[rune]string{'"': `"`, '“': "”", '„': "“", '«': "»", '「': "」", '『': "』"}

// quotedPassages lets a passage that is never closed run to the end.
func quotedPassages(text string) (found []string) {
	for {
		start := strings.IndexFunc(text, func(r rune) bool { return closingMarks[r] != "" })
		if start < 0 {
			return found
		}
		mark, size := utf8.DecodeRuneInString(text[start:])
		var passage string
		passage, text, _ = strings.Cut(text[start+size:], closingMarks[mark])
		found = append(found, passage)
	}
}
