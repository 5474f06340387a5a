package config

import (
	"math"
	"strings"
	"time"
)

// Promote is what a candidate must do to go live.
type Promote struct {
	// ScoreThreshold is the least mean score on the hidden cases.
	ScoreThreshold float64
	Shadow         Shadow
	Approval       Approval
}

// Shadow is how long a candidate mirrors live calls. Both must be met.
type Shadow struct {
	Calls  int
	Window time.Duration
}

// Approval says which candidates wait for a person.
type Approval string

const (
	// ApprovalAlways holds every candidate for review.
	ApprovalAlways Approval = "always"
	// ApprovalArchitectural lets routine rewrites through.
	ApprovalArchitectural Approval = "architectural"
)

var defaultPromote = Promote{Shadow: Shadow{Calls: 200, Window: time.Hour}, Approval: ApprovalAlways}

func readPromote(n *node) Promote {
	p := defaultPromote
	n.fields(keys{
		"score_threshold": set(&p.ScoreThreshold, numberIn(0, 1)),
		"shadow":          set(&p.Shadow, readShadow),
		"approval":        set(&p.Approval, readApproval),
	})
	return p
}

func readShadow(n *node) (s Shadow) {
	// Empty could mean the default or none, and a safeguard is not switched
	// off on a guess.
	if len(n.entries) == 0 {
		n.fail(`"shadow" needs "calls" or "window", like {calls: 200, window: 1h}; {calls: 0} skips it`)
	}
	n.fields(keys{
		"calls":  set(&s.Calls, countIn(0, math.MaxInt32)),
		"window": set(&s.Window, readDuration),
	})
	return s
}

func readApproval(n *node) Approval {
	approval := Approval(strings.ToLower(readText(n)))
	if approval != ApprovalAlways && approval != ApprovalArchitectural {
		n.want(`"always" or "architectural"`)
	}
	return approval
}
