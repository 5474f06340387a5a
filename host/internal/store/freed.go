package store

import "errors"

// ErrFreed is returned, wrapped, for a module that Collect has removed.
var ErrFreed = errors.New("airlock gc has freed it, since the version was turned away: propose its source again, or import it again")

// turnedAway is the condition for a version that no server loads and no rollback leads to.
const turnedAway = `(state IN ('rejected', 'unproven') AND NOT baseline)`

// freedModules selects the modules that the store does not have to have.
const freedModules = `SELECT module FROM freed_modules WHERE module NOT IN (SELECT module FROM versions WHERE NOT ` + turnedAway + `)`
