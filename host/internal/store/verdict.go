package store

import "errors"

// Judgement is the gate's evidence about a candidate.
type Judgement struct {
	// Basis stands for all that the evidence rests on: the candidate's content,
	// the live version, the corpus and the rubric.
	Basis Hash `json:"basis,omitempty"`
	// Evidence is the verdict and the dev results, which a proposer may see.
	Evidence Hash `json:"evidence,omitempty"`
	// Hidden is the totals of the hidden split, which only a person may see.
	Hidden Hash `json:"hidden,omitempty"`
}

const verdictColumns = `basis, evidence, hidden`

func (j *Judgement) columns() []any { return []any{&j.Basis, &j.Evidence, &j.Hidden} }

// Remember caches and logs a judgement that was made of v. It leaves v as it is.
func (tx *Tx) Remember(v Version, j Judgement, act Act) error {
	err := tx.exec(`INSERT INTO verdicts (`+verdictColumns+`) VALUES ($1, $2, $3)
		ON CONFLICT (basis) DO UPDATE SET evidence = $2, hidden = $3`, j.Basis, j.Evidence, j.Hidden)
	if err != nil {
		return err
	}
	return tx.append(Entry{Act: act, Tool: v.Tool, Version: v.ID}, record{Verdict: &j})
}

// Recall returns the cached judgement on this basis, if there is one.
func (tx *Tx) Recall(basis Hash) (j Judgement, ok bool, err error) {
	j, err = one(tx, (*Judgement).columns, `SELECT `+verdictColumns+` FROM verdicts WHERE basis = $1`, basis)
	if errors.Is(err, ErrNotFound) {
		return j, false, nil
	}
	return j, err == nil, err
}
