package store

import "time"

// PastScore is a version's mean at some time.
type PastScore struct {
	Version string
	Time    time.Time
	Mean
}

// Evaluations returns the scores of a tool's versions, oldest first: one for each corpus
// and rubric that a version has met, over the splits that were measured.
func (tx *Tx) Evaluations(tool string) ([]PastScore, error) {
	return all(tx, func(s *PastScore) []any { return []any{&s.Version, timeColumn{&s.Time}, &s.Score, &s.Count} },
		`SELECT version, MAX(time) AS latest, SUM(mean * cases) / SUM(cases), SUM(cases) FROM scores
		WHERE version IN (SELECT id FROM versions WHERE tool = $1) AND cases > 0
		GROUP BY version, corpus, rubric ORDER BY latest`, tool)
}

// LatestCycles is Tx.Cycles, up to a limit.
func (tx *Tx) LatestCycles(tool string, limit int) ([]Cycle, error) {
	return all(tx, (*Cycle).columns, `SELECT `+cycleColumns+` FROM cycles WHERE tool = $1 ORDER BY number DESC LIMIT $2`, tool, limit)
}

// ToolCounts is Tx.CallCounts for the stored versions of a tool. It reads no older row.
func (tx *Tx) ToolCounts(tool string, since time.Time) (c CallCounts, err error) {
	err = tx.row(`SELECT COALESCE(SUM(calls), 0), COALESCE(SUM(errors), 0) FROM call_counts
		WHERE tool = $1 AND version IN (SELECT id FROM versions WHERE tool = $1) AND time >= $2`,
		tool, timeText(since.Truncate(time.Minute))).Scan(&c.Calls, &c.Errors)
	return c, err
}

// WaitingItems is how many items of one tool wait for a person.
type WaitingItems struct {
	Tool                    string
	Confirmations, Findings int
}

// WaitingItems counts them for each tool that has any.
func (tx *Tx) WaitingItems(now time.Time) ([]WaitingItems, error) {
	return all(tx, func(w *WaitingItems) []any { return []any{&w.Tool, &w.Confirmations, &w.Findings} },
		`SELECT tool, SUM(confirmation), SUM(1 - confirmation) FROM (
			SELECT tool, 1 AS confirmation FROM confirmations WHERE answer = '' AND expires > $1
			UNION ALL SELECT tool, 0 FROM queue WHERE answer = '' AND NOT expired
		) AS waiting GROUP BY tool`, timeText(now))
}
