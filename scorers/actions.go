package scorers

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
	"github.com/airlock/airlock/sdk"
)

// An action is a kind of claim that [Claims] knows without being told.
type action struct {
	verbs    []string
	needs    string
	bearsOut func(sdk.Event) bool
}

var actions = []action{{
	strings.Fields("sent emailed posted published submitted uploaded notified booked ordered paid charged refunded transferred"),
	"HTTP write or tool call",
	func(e sdk.Event) bool { return changes(e) && e.Kind != "file" && e.Kind != "state" },
}, {
	strings.Fields("saved stored created updated deleted removed renamed scheduled cancelled canceled"),
	"write",
	changes,
}, {
	strings.Fields("fetched downloaded retrieved searched queried"),
	"request, tool call or read",
	func(e sdk.Event) bool { return e.Kind != "model" },
}}

var (
	subjects = strings.Fields("i we i've we've successfully")
	fillers  = strings.Fields("have just already now also then")
	// hedges make what follows them in a clause no claim.
	hedges = strings.Fields("no not never nothing none neither nor cannot if once when after before until unless whether would could should may might will")
)

// unfoundedActions reports the first claim of each action that was not done.
func unfoundedActions(output any, done []sdk.Event) (problems []string) {
	undone := slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return slices.ContainsFunc(done, a.bearsOut) })
	eachStatement(output, "", func(statement []string) {
		undone = slices.DeleteFunc(undone, func(a action) bool {
			claimed := a.claimedBy(statement)
			if claimed {
				problems = append(problems, unfounded(strings.Join(statement, " "), a.needs))
			}
			return claimed
		})
	})
	return problems
}

// eachStatement visits the words of each clause of each string, and of each key
// whose value is true. It leaves out questions.
func eachStatement(v any, key string, visit func([]string)) {
	if v == true {
		visit(words.Split(splitCamel(key)))
	}
	for text, _ := v.(string); text != ""; {
		end := strings.IndexAny(text, ".,;:!?\n")
		if end < 0 {
			visit(words.Split(text))
			break
		}
		if text[end] != '?' {
			visit(words.Split(text[:end]))
		}
		text = text[end+1:]
	}
	for step, child := range value.Children(v) {
		eachStatement(child, step.Key, visit)
	}
}

func splitCamel(key string) string {
	var b strings.Builder
	for i, r := range key {
		if 'A' <= r && r <= 'Z' && i > 0 && key[i-1] >= 'a' {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// claimedBy knows "I (have) sent", "has been sent", "sent successfully", and a
// bare "sent" or "email sent".
func (a action) claimedBy(statement []string) bool {
	before := ""
	for i, word := range statement {
		switch {
		case slices.Contains(hedges, word) || strings.HasSuffix(word, "n't"):
			return false
		case slices.Contains(a.verbs, word):
			rest := statement[i+1:]
			if before == "been" || slices.Contains(subjects, before) || len(rest) == 0 && i < 2 || len(rest) > 0 && rest[0] == "successfully" {
				return true
			}
		case slices.Contains(fillers, word):
			continue
		}
		before = word
	}
	return false
}
