package eval

import (
	"encoding/json"

	"github.com/airlock/airlock/host/internal/corpus"
)

// Pairing compares a run with another, case by case.
type Pairing struct {
	Cases      int      `json:"cases"`      // that both have
	Score      float64  `json:"score"`      // the other's mean on those
	Difference float64  `json:"difference"` // above 0 if this run is the better
	Interval   Interval `json:"interval"`   // of Difference

	// The cases on which this run scores higher, lower and the same.
	Wins   int `json:"wins"`
	Losses int `json:"losses"`
	Ties   int `json:"ties"`
	// P is the two-sided p-value of an exact sign test, in which a group counts once.
	P float64 `json:"p"`

	Changed []Change `json:"changed"` // the wins and losses, worst loss first
}

// Change is a case on which two runs scored differently.
type Change struct {
	ID     string          `json:"id"`
	Split  corpus.Split    `json:"split,omitempty"`
	Before float64         `json:"before"`           // the other run's score
	After  float64         `json:"after"`            // this run's
	Output json.RawMessage `json:"output,omitempty"` // the other run's; none if it failed
}
