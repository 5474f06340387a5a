package gate

// scoredAlone is the reason for a candidate whose live version cannot be run.
func scoredAlone(c Comparison) Reason {
	const why = "the live version is an upstream's tool that only served calls may reach, so shadow must compare them"
	if c.Cases == 0 {
		return reason(CodeScoredAlone, why)
	}
	return reason(CodeScoredAlone, "it scores %.3f on %s; "+why, c.Candidate, count(c.Cases, "dev case"))
}

// JudgeUnrunnable is the verdict on a candidate that is itself an upstream's tool
// which only served calls may reach. There can be no evidence about it.
func JudgeUnrunnable() Verdict {
	return unproven(reason(CodeUnrunnable,
		"it is an upstream's tool that only served calls may reach, so it can be neither scored nor shadowed: approve it with --override REASON --now"))
}
