package config

// rubricKeys are those that say how outputs are judged. Call finish once they are
// read: a scorer may need the output schema, wherever that stands.
func (t *Tool) rubricKeys() (own keys, finish func()) {
	var scorers, critics *node
	own = keys{
		"input_schema":   set(&t.Contract.InputSchema, readInputSchema),
		"output_schema":  set(&t.Contract.OutputSchema, readSchema),
		"scorers":        func(n *node) { scorers = n },
		"critics":        func(n *node) { critics = n },
		"uncertain":      set(&t.Uncertain, readUncertain),
		"min_confidence": set(&t.MinConfidence, numberUpTo(1)),
	}
	return own, func() {
		if scorers != nil {
			t.Scorers = readScorers(scorers, t.Contract.OutputSchema)
		}
		if critics != nil {
			t.Critics = criticRole.readAll(critics.list(), t.Contract.OutputSchema)
		}
	}
}

func readRubrics(n *node) map[string]*Tool {
	rubrics := map[string]*Tool{}
	for _, e := range n.mapping() {
		t := newTool(readName(e.key))
		own, finish := t.rubricKeys()
		own["score_threshold"] = set(&t.Promote.ScoreThreshold, numberUpTo(1))
		allKnown := e.value.fields(own)
		if finish(); allKnown && len(t.Scorers) == 0 {
			e.key.fail(`rubric %.60q has nothing to score with: add "scorers: [exact]", or another scorer`, t.Name)
		}
		rubrics[t.Name] = t
	}
	return rubrics
}

func readUncertain(n *node) Uncertain {
	u := Uncertain{0, 1}
	n.fields(keys{"above": set(&u.Above, numberUpTo(1)), "below": set(&u.Below, numberUpTo(1))})
	if u.Above >= u.Below && !n.at("below").failed {
		n.fail(`no score is above %v and below %v, so no later tier would run: make "above" the smaller`, u.Above, u.Below)
	}
	return u
}
