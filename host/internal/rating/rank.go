package rating

// Calls is what is known of a version's latest calls.
type Calls struct {
	// Of Total, Failed had no valid result, and a guard or critic objected to Flagged.
	Total, Failed, Flagged int
	// Judged other results have a score of their own, whose mean is Mean.
	Judged int
	Mean   float64
	// Guarded means that guards saw every result, so that one with no flag has passed.
	Guarded bool
}

// Scored is how many of the calls are known to be good or bad.
func (c Calls) Scored() int {
	if c.Guarded {
		return max(c.Total, c.Judged)
	}
	return c.Failed + c.Flagged + c.Judged
}

// Score is the share of calls that neither failed nor were flagged, times the mean of the
// judged results. A mean over the scored calls alone would be unfair: every failure is
// among them, and only some results.
func (c Calls) Score() float64 {
	score := 1.0
	if c.Total > 0 {
		score = float64(max(c.Total-c.Failed-c.Flagged, 0)) / float64(c.Total)
	}
	if c.Judged > 0 {
		score *= c.Mean
	}
	return score
}
