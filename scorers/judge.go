package scorers

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/verdict"
	"github.com/airlock/airlock/sdk"
)

// JudgeConfig is the config of [Judge].
type JudgeConfig struct {
	Rubric string `json:"rubric"`
	verdict.Config
	Threshold
}

// Judge scores a model's grade of the output under a rubric. A label is shown
// as a reference, or is the rubric if the config has none.
func Judge(c Case[JudgeConfig]) (sdk.Score, error) {
	rubric, label := c.Config.Rubric, c.Expected
	if rubric == "" && label != nil {
		rubric, label = value.Text(label), nil
	}
	switch {
	case strings.TrimSpace(rubric) == "":
		return sdk.Score{}, errors.New(`there is no rubric: set config.rubric, or give the case one as "expected"`)
	case value.Empty(c.Output):
		return failEmpty()
	case len(c.Output) > verdict.MaxOutput:
		return failOverLimit(verdict.TooLong)
	}
	var v struct {
		Reason string  `json:"reason"`
		Score  float64 `json:"score"`
	}
	err := c.Config.Ask(verdict.Question{
		Task: "Grade the output of a program by this rubric alone. The input is what the program was given. " +
			"A reference, if there is one, is an output known to be good.\n\nRubric:\n" + rubric,
		Parts: []verdict.Part{{Name: "input", JSON: c.Input}, {Name: "reference", JSON: label}, {Name: "output", JSON: c.Output}},
		Keys: []verdict.Key{
			reasonKey,
			{Name: "score", Holds: "a number from 0 (it fails the rubric) to 1 (it meets the rubric in full)"},
		},
	}, &v)
	if err != nil {
		return sdk.Score{}, err
	}
	if v.Score < 0 || v.Score > 1 {
		return sdk.Score{}, fmt.Errorf("the model's score, %v, is outside 0..1", v.Score)
	}
	return c.Config.apply(sdk.Score{Score: v.Score, Reason: v.Reason})
}

var reasonKey = verdict.Key{Name: "reason", Holds: "one or two sentences that explain your verdict"}

// FactualityConfig is the config of [Factuality].
type FactualityConfig struct {
	Value json.RawMessage `json:"value"`
	verdict.Config
}

// factScores give half for facts left out or added, so that neither saying
// little nor saying everything earns full marks.
var factScores = map[string]float64{"same": 1, "fewer": 0.5, "more": 0.5, "contradicts": 0, "unrelated": 0}

// Factuality scores how a model finds the output's facts to stand to the reference's.
func Factuality(c Case[FactualityConfig]) (sdk.Score, error) {
	want, err := reference("value", c.Config.Value, c.Expected)
	switch {
	case err != nil:
		return sdk.Score{}, err
	case value.Empty(c.Output):
		return failEmpty()
	case len(c.Output) > verdict.MaxOutput:
		return failOverLimit(verdict.TooLong)
	}
	var v struct {
		Reason string `json:"reason"`
		Facts  string `json:"facts"`
	}
	err = c.Config.Ask(verdict.Question{
		Task: "Compare the facts in the output of a program with those in the reference, which is true. " +
			"The input is what the program was given. Wording, order and format do not matter.",
		Parts: []verdict.Part{{Name: "input", JSON: c.Input}, {Name: "reference", JSON: want}, {Name: "output", JSON: c.Output}},
		Keys: []verdict.Key{reasonKey, {Name: "facts", Holds: `the first of these that applies: ` +
			`"contradicts" (something in the output conflicts with the reference), ` +
			`"unrelated" (the output states none of the reference's facts), ` +
			`"fewer" (it leaves some of them out), ` +
			`"more" (it adds facts that the reference does not support), "same"`}},
	}, &v)
	if err != nil {
		return sdk.Score{}, err
	}
	score, ok := factScores[v.Facts]
	if !ok {
		return sdk.Score{}, fmt.Errorf("the model's verdict, %s, is not one that it was offered", quote(v.Facts))
	}
	return sdk.Score{Score: score, Pass: new(score > 0), Reason: v.Facts + ": " + v.Reason}, nil
}
