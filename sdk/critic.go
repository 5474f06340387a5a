package sdk

// A Critique says what is wrong with an output. Paths look like
// items[0].qty, and the empty path is the whole output.
type Critique struct {
	Missing    []string `json:"missing,omitempty"` // paths that the output should have
	Wrong      []Wrong  `json:"wrong,omitempty"`
	Corrected  any      `json:"corrected,omitempty"` // a better output, if the critic has one
	Confidence float64  `json:"confidence"`          // in this critique, from 0 to 1
}

// Wrong is a value that a critic objects to.
type Wrong struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Critic serves f as the export "critique". Call it once, from init.
//
// An output that does not decode into O is reported as wrong as a whole,
// without reaching f.
func Critic[O, C any](f func(Case[O, C]) (Critique, error)) { critique.register(NewCritic(f)) }

// NewCritic returns the [Handler] that [Critic] would serve.
func NewCritic[O, C any](f func(Case[O, C]) (Critique, error)) Handler {
	return judge(f, encodeCritique, func(reason string) Critique {
		return Critique{Wrong: []Wrong{{Reason: reason}}, Confidence: 1}
	})
}

func encodeCritique(c Critique) ([]byte, error) { return encode(&c) }
