package sdk

// A Score is a scorer's verdict on one case.
type Score struct {
	// Score is from 0 to 1. Any other value makes the run inconclusive.
	Score float64 `json:"score"`
	// Pass is for a scorer with a pass mark of its own: set it with
	// new(score >= mark). Nil sends nothing, and leaves it to the host.
	Pass    *bool              `json:"pass,omitempty"`
	Reason  string             `json:"reason,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
}

// Scorer serves f as the export "score". Call it once, from init.
//
// An error from f means that the case could not be judged, and makes the run
// inconclusive; a bad output should get a low score instead. An output that
// does not decode into O scores 0 without reaching f.
func Scorer[O, C any](f func(Case[O, C]) (Score, error)) { score.register(NewScorer(f)) }

// NewScorer returns the [Handler] that [Scorer] would serve.
func NewScorer[O, C any](f func(Case[O, C]) (Score, error)) Handler {
	return judge(f, encodeScore, func(reason string) Score {
		return Score{Pass: new(false), Reason: reason}
	})
}
