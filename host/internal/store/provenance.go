package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// MaxNote bounds a Provenance's note, in bytes.
const MaxNote = 4096

// Provenance is how a proposer came by a version. It is no part of the version's Content.
type Provenance struct {
	Run  string `json:"run,omitempty"`
	Try  string `json:"try,omitempty"`
	Note string `json:"note,omitempty"` // the proposer's own words
	// Tokens and Cost, in dollars, are what the cycle that led to it spent.
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"`
	// Unconfined means that the proposer could have read the project's files.
	Unconfined bool `json:"unconfined,omitempty"`
	// Import is a blob with what another project knew of the version, if it came from one.
	Import Hash `json:"import,omitempty"`
}

// Check refuses what cannot be kept.
func (p Provenance) Check() error {
	switch {
	case len(p.Note) > MaxNote:
		return fmt.Errorf("the note is over the limit of %d bytes: shorten it", MaxNote)
	case p.Tokens < 0 || !(p.Cost >= 0) || math.IsInf(p.Cost, 0):
		return errors.New("the tokens and cost of a proposal must be numbers, and not negative")
	}
	return nil
}

// Raised is p for a version that is proposed again: nothing that needs a person is lost.
func (p Provenance) Raised(by Provenance) Provenance {
	return Provenance{
		Run: cmp.Or(p.Run, by.Run), Try: cmp.Or(p.Try, by.Try), Note: cmp.Or(p.Note, by.Note),
		Tokens: max(p.Tokens, by.Tokens), Cost: max(p.Cost, by.Cost), Unconfined: p.Unconfined || by.Unconfined,
		Import: cmp.Or(p.Import, by.Import),
	}
}
