package proposer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/workshop"
)

const (
	maxTurns    = 3 // replies that search, before the one that edits
	maxSearches = 4 // in one reply
	maxFound    = 8 // by one search
	// searchShare is how many times a brief is larger than one turn's results.
	searchShare = 4
)

const searchGuide = `

If you need to see more first, reply with up to 4 lines like these and no edit. You get the results and reply again, at most 3 times.

FIND failures: some text
FIND cases: some text
FIND tag: a tag
FIND tries: some text
FIND diff: t12

They find the failing dev cases that have a text, any dev cases that have it, the failing ones with a tag, earlier tries by their notes and problems, and what one try changed.`

// A search is a line "FIND kind: text".
type search struct{ kind, text string }

func searchesIn(reply string) (searches []search) {
	for line := range strings.Lines(reply) {
		label, text, ok := labelled(line)
		kind, asks := strings.CutPrefix(label, "find ")
		if len(text) > 1 && text[0] == '"' && strings.IndexByte(text[1:], '"') == len(text)-2 {
			text = text[1 : len(text)-1]
		}
		s := search{kind, text}
		if ok && asks && slices.Contains([]string{"failures", "cases", "tag", "tries", "diff"}, kind) && !slices.Contains(searches, s) {
			searches = append(searches, s)
		}
	}
	return searches
}

// answer returns the results of a reply's searches, and says how many turns are left.
func (d *draft) answer(ctx context.Context, w workshop.Workshop, searches []search, left int) (string, error) {
	var sections []section
	for i, s := range first(searches, maxSearches) {
		found, matched, err := d.find(ctx, w, s)
		if err != nil {
			return "", err
		}
		name := fmt.Sprintf("search %d", i+1)
		sections = append(sections,
			section{title: fmt.Sprintf("Your %s (%s)", name, s.kind), text: fmt.Sprintf("It finds %d.", matched)},
			section{title: "Results of " + name, what: "results of " + name, items: found, step: 1})
	}
	next := "You cannot search again. Give your NOTE and your edits now."
	if left > 0 {
		next = fmt.Sprintf("Give your NOTE and your edits, or search again (%s left).", term.Count(left, "turn"))
	}
	if len(searches) > maxSearches {
		next = fmt.Sprintf("Only your first %d searches were run. %s", maxSearches, next)
	}
	const least = 500 // tokens, which hold all that is never cut
	text, _ := fit(append(sections, section{title: "Your reply", text: next}), max(d.tokens/searchShare, least))
	return text, nil
}

func (d *draft) find(ctx context.Context, w workshop.Workshop, s search) (found []string, matched int, err error) {
	q := workshop.CaseQuery{Text: s.text, All: s.kind == "cases", Limit: maxFound}
	switch s.kind {
	case "tries":
		tries, err := d.findTries(ctx, w, workshop.TryQuery{Text: s.text, Limit: workshop.MaxTries})
		return each(first(tries, maxFound), showTry), len(tries), err
	case "diff":
		found, err = d.findDiff(ctx, w, s.text)
		return found, len(found), err
	case "tag":
		q.Text, q.Tag = "", s.text
	}
	cases, err := d.findCases(ctx, w, q)
	return each(cases.Cases, d.showCase), cases.Matched, err
}

func (d *draft) findDiff(ctx context.Context, w workshop.Workshop, id string) ([]string, error) {
	tries, err := d.findTries(ctx, w, workshop.TryQuery{Text: id, Limit: workshop.MaxTries})
	i := slices.IndexFunc(tries, func(t workshop.Try) bool { return strings.EqualFold(t.ID, id) })
	if i < 0 {
		return nil, err
	}
	diff, err := d.diffOf(ctx, w, tries[i])
	return []string{showText(diff)}, err
}
