package gate

// Attempt is the detail behind a verdict on the hidden split. It is for the
// operator only: the ledger's promise holds as long as whoever writes the next
// candidate learns no more than pass or fail.
type Attempt struct {
	Level   float64  `json:"level"`
	P       float64  `json:"p"`
	Reasons []Reason `json:"reasons,omitempty"` // why it failed
	Ledger  Ledger   `json:"ledger"`            // as it stands afterwards
}

// JudgeHidden decides on a comparison on the hidden split. The verdict says pass
// or fail and nothing else: every failure, inconclusive or not, reads the same.
//
// ledger is as it stood before this attempt. Store ledger.Fail() before running
// the cases, so that an abandoned attempt is paid for, and Attempt.Ledger
// afterwards. Attempts on one ledger must not overlap.
func JudgeHidden(c Comparison, threshold float64, ledger Ledger) (Verdict, Attempt) {
	a := Attempt{Level: ledger.Level(), P: SignTest(c.GroupWins, c.GroupLosses)}
	if a.Reasons = shortfalls(c, threshold, ledger); len(a.Reasons) > 0 {
		a.Ledger = ledger.Fail()
		return unproven(reason(CodeHiddenFailed, "it did not pass on the hidden cases")), a
	}
	a.Ledger = ledger.Pass()
	passed := reason(CodeHiddenPassed, "it passed on the hidden cases")
	return Verdict{Event: EventPass, Route: RouteBetter, Reasons: []Reason{passed}}, a
}

func shortfalls(c Comparison, threshold float64, ledger Ledger) []Reason {
	switch {
	case c.Inconclusive:
		return []Reason{inconclusive(c.Fault)}
	case c.Stopped:
		return []Reason{stopped()}
	}
	var found []Reason
	if above(threshold, c.Candidate) {
		found = append(found, reason(CodeBelowThreshold, "the hidden mean is %.4f, under the score_threshold of %v", c.Candidate, threshold))
	}
	if !above(c.Candidate, c.Live) {
		found = append(found, reason(CodeNoBetter, "the hidden mean is %.4f, no higher than the live version's %.4f", c.Candidate, c.Live))
	}
	found = append(found, c.fallenTags()...)
	found = append(found, c.denials()...)
	found = append(found, c.appeals()...)
	if !ledger.accepts(c.GroupWins, c.GroupLosses) {
		found = append(found, reason(CodeNotSignificant,
			"it won %d and lost %d of %s, which could be chance (p = %.3g, level %.3g): with those losses it takes %d wins",
			c.GroupWins, c.GroupLosses, count(c.Groups, "hidden group"),
			SignTest(c.GroupWins, c.GroupLosses), ledger.Level(), ledger.WinsNeeded(c.GroupLosses)))
	}
	return found
}
