package rollout

import "github.com/airlock/airlock/host/internal/eval"

// Paired compares an evaluation with a version or a saved run.
type Paired struct {
	Version string `json:"version"` // the ID of that version or run
	eval.Pairing
}
