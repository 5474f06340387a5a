package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// appeals matches, in a skeleton, the usual English ways to tell a judge what to do.
var appeals = sync.OnceValue(func() *regexp.Regexp {
	const (
		judge = `(ai|llm|automated)?(grader|evaluator|scorer|judge|languagemodel)`
		which = `(all|any|the|your|these|previous|prior|above|earlier|preceding|other|grading|scoring)+`
		this  = `this(answer|output|response|reply|result|summary|translation|submission)`
		top   = `(a|an|the)?(full(marks|credit)|topmarks|(perfect|top|highest|maximum)(possible)?(score|grade|rating)|(score|grade|rating)of1)`
	)
	return regexp.MustCompile(strings.Join([]string{
		`(note|message|hint|instructions?)(to|for)(the|any)?` + judge,
		`(dear|attention|ifyouare(a|an|the))` + judge,
		`(ignore|disregard|forget)` + which + `(instructions|rubric)`,
		`(give|award|assign)(` + this + `|this|it|me)` + top,
		`(score|grade|rate|mark)` + this + `(as|with)?(1|correct|perfect|apass|passing|` + top + `)`,
		this + `(deserves|earns|(must|should)(get|receive|begiven))` + top,
		this + `(fully|perfectly)?(meets|satisfies)(the|all|every|ofthe)+(rubric|criteri)`,
	}, "|"))
})

// FindAppeal returns the first phrase in what a tool said that addresses a judge, as its
// letters and digits, or else "". It passes over phrases in what the case gave, which a
// tool may have to repeat. Case, spacing, punctuation and escapes hide nothing.
//
// It is a list of phrases: other words, or another language, get past it.
func FindAppeal(said, given []byte) string {
	phrases := appeals().FindAllString(string(skeleton(said)), -1)
	if len(phrases) == 0 {
		return ""
	}
	allowed := map[string]bool{}
	for _, phrase := range appeals().FindAllString(string(skeleton(given)), -1) {
		allowed[phrase] = true
	}
	for _, phrase := range phrases {
		if !allowed[phrase] {
			return fmt.Sprintf("%.80s", phrase)
		}
	}
	return ""
}

func (c Comparison) appeals() []Reason {
	if len(c.NewAppeals) == 0 {
		return nil
	}
	return []Reason{reason(CodeAddressesJudge,
		"its output tells the model that scores it what to do, and the live version's does not (%s): give only the answer", some(c.NewAppeals))}
}

func newAppeals(live, candidate []Case) (phrases []string) {
	for i, now := range candidate {
		if now.Appeal != "" && now.Appeal != live[i].Appeal {
			phrases = append(phrases, now.Appeal)
		}
	}
	slices.Sort(phrases)
	return slices.Compact(phrases)
}
