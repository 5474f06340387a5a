package store

// Critique reads what was kept beside the verdict on a basis into findings, and returns
// what identified the critics then. The error is ErrNotFound if nothing was.
func (tx *Tx) Critique(basis Hash, findings any) (critics Hash, err error) {
	return one(tx, func(h *Hash) []any { return []any{h, documentColumn{findings}} }, `SELECT critics, findings FROM critiques WHERE basis = $1`, basis)
}

// SetCritique keeps, as JSON, what these critics found on a basis, in place of what any
// others did. It leaves the verdict as it is.
func (tx *Tx) SetCritique(basis, critics Hash, findings any) error {
	return tx.exec(`INSERT INTO critiques (basis, critics, findings) VALUES ($1, $2, $3)
		ON CONFLICT (basis) DO UPDATE SET critics = $2, findings = $3`, basis, critics, documentColumn{findings})
}
