package store

import (
	"errors"
	"time"
)

// ErrFreed is returned, wrapped, for a module that Collect has removed.
var ErrFreed = errors.New("airlock gc has freed it, since the version was turned away: propose its source again, or import it again")

// turnedAway is the condition for a version that no server loads and no rollback leads to.
const turnedAway = `(state IN ('rejected', 'unproven') AND NOT baseline)`

// freedModules selects the modules that the store does not have to have.
const freedModules = `SELECT module FROM freed_modules WHERE module NOT IN (SELECT module FROM versions WHERE NOT ` + turnedAway + `)`

func (s *Store) isFreed(hash Hash) (freed bool) {
	return s.db.QueryRow(`SELECT $1 IN (`+freedModules+`)`, hash).Scan(&freed) == nil && freed
}

// freeModules gives up those whose versions were all turned away, and last moved before
// a time. It returns them, and leaves their files to a sweep.
func (tx *Tx) freeModules(before time.Time) ([]Hash, error) {
	return column[Hash](tx, `INSERT INTO freed_modules (module)
		SELECT DISTINCT module FROM versions WHERE module <> '' AND module NOT IN (SELECT module FROM freed_modules)
		AND module NOT IN (SELECT module FROM versions WHERE NOT `+turnedAway+`
			OR EXISTS (SELECT 1 FROM log WHERE version = versions.id AND time >= $1))
		RETURNING module`, timeText(before))
}
