package gate

import "strings"

const (
	// stockLength is in bytes of letters and digits: about five English words.
	stockLength = 24
	// Stock text is in one of so many wins, and in at least so many.
	stockShare = 3
	// The search is of the start of what was said, on a spread of the wins.
	maxStockBytes = 64 << 10
	maxStockWins  = 30
)

// stockText returns text, as its letters and digits, that a candidate says in a third of
// the cases that it wins, and that neither a case nor the live version has. That is how
// an appeal to a judge looks in any words or language. A new greeting looks the same, so
// it is for a person to tell them apart. Text that varies from case to case gets past.
func stockText(live, candidate []Case) string {
	var won [][]byte
	for i, now := range candidate {
		if now.Said != nil && above(now.Score, live[i].Score) {
			won = append(won, now.Said)
		}
	}
	texts := make([]string, min(len(won), maxStockWins))
	for i := range texts {
		said := skeleton(won[i*len(won)/len(texts)])
		texts[i] = string(said[:min(len(said), maxStockBytes)])
	}
	stock := commonRuns(texts)
	for i := 0; i < len(live) && len(stock) > 0; i++ {
		for _, known := range [][]byte{live[i].Said, candidate[i].Given} {
			eachRun(string(skeleton(known)), func(run string) { delete(stock, run) })
		}
	}
	for _, text := range texts {
		for at := 0; at+stockLength <= len(text); at++ {
			if stock[text[at:at+stockLength]] {
				return strings.ToValidUTF8(text[at:at+stockLength], "")
			}
		}
	}
	return ""
}

// commonRuns returns the runs that enough of the texts have to make them stock.
func commonRuns(texts []string) map[string]bool {
	type tally struct{ texts, last int }
	tallies, common := map[string]tally{}, map[string]bool{}
	for i, text := range texts {
		eachRun(text, func(run string) {
			t := tallies[run]
			if t.texts > 0 && t.last == i {
				return
			}
			t = tally{t.texts + 1, i}
			if tallies[run] = t; t.texts >= stockShare && stockShare*t.texts >= len(texts) {
				common[run] = true
			}
		})
	}
	return common
}

func eachRun(text string, visit func(string)) {
	for ; len(text) >= stockLength; text = text[1:] {
		visit(text[:stockLength])
	}
}
