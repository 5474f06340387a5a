package store

import (
	"strconv"
	"testing"
)

// BenchmarkTallyCalls has 50 tools share a million calls, one a minute. A tenth are
// flagged, and a tenth have feedback. One round is what status reads to rank them all.
func BenchmarkTallyCalls(b *testing.B) {
	s := must(Open(b.Context(), b.TempDir()))
	defer s.Close()
	must(s.db.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999999)
		INSERT INTO calls (id, time, caller, tool, version, status, code, fuel, tokens, cost, elapsed, redacted, size, flags, message)
		SELECT printf('%07d', i), strftime('%Y-%m-%dT%H:%M:00.000000000Z', i % 20000 * 60, 'unixepoch'), '', i / 20000, i / 20000,
			'ok', '', 0, 0, 0, 0, FALSE, 0, iif(i % 10 = 0, '["no"]', ''), '' FROM n;
		INSERT INTO call_counts SELECT tool, version, time, 1, 0 FROM calls;
		INSERT INTO feedback SELECT id, 1, time, '', '', 0.5, TRUE, FALSE, '', NULL FROM calls WHERE id % 10 = 1`))
	for b.Loop() {
		for i := range 50 {
			name := strconv.Itoa(i)
			got := get(s, func(tx *Tx) (CallTally, error) { return tx.TallyCalls(Version{ID: name, Tool: name}, 1000) })
			if got != (CallTally{CallCounts{Calls: 1000}, 100, Mean{0.5, 1000}}) {
				b.Fatalf("got %+v", got)
			}
		}
	}
}
