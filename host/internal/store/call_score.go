package store

import (
	"cmp"
	"database/sql"
)

// Who scored a call. A higher source replaces a lower. Feedback is 2, and a trigger
// enters it.
const (
	byScorers = 1
	byRating  = 3
)

// ScoreCall keeps what the label-free scorers made of a recorded result.
func (tx *Tx) ScoreCall(id string, score float64) error { return tx.scoreCall(id, byScorers, score) }

// scoreCall passes over a call that failed, was flagged or is not recorded.
func (tx *Tx) scoreCall(id string, source int, score float64) error {
	return tx.exec(`INSERT INTO call_scores (call_id, version, time, source, score)
		SELECT id, version, time, $2, $3 FROM calls WHERE id = $1 AND status = 'ok' AND flags = ''
		ON CONFLICT (call_id) DO UPDATE SET source = $2, score = $3 WHERE call_scores.source <= $2`, id, source, score)
}

// CallTally is what is known of a version's latest calls.
type CallTally struct {
	CallCounts
	// Flagged is how many of those had a result that a guard or critic objected to.
	Flagged int
	// Judged is over the latest results that have a score of their own.
	Judged Mean
}

// TallyCalls looks at the latest minutes in which a version was called, and at its latest
// scored results: at most limit of each.
func (tx *Tx) TallyCalls(v Version, limit int) (t CallTally, err error) {
	var first sql.NullString
	err = tx.row(`SELECT COALESCE(SUM(calls), 0), COALESCE(SUM(errors), 0), MIN(time) FROM
		(SELECT calls, errors, time FROM call_counts WHERE tool = $1 AND version = $2 ORDER BY time DESC LIMIT $3) AS latest`,
		v.Tool, v.ID, limit).Scan(&t.Calls, &t.Errors, &first)
	return t, cmp.Or(err,
		tx.row(`SELECT COUNT(*) FROM calls WHERE tool = $1 AND version = $2 AND time >= $3 AND flags <> '' AND status IN ('ok', 'blocked')`,
			v.Tool, v.ID, first).Scan(&t.Flagged),
		tx.row(`SELECT COALESCE(AVG(score), 0), COUNT(*) FROM
			(SELECT score FROM call_scores WHERE version = $1 ORDER BY time DESC LIMIT $2) AS latest`, v.ID, limit).Scan(&t.Judged.Score, &t.Judged.Count))
}
