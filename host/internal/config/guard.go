package config

// Guard is an entry of "guards".
type Guard struct{ Scorer }

// Critique says how critics run on live calls.
type Critique struct{}

// guardKeys is like rubricKeys.
func (t *Tool) guardKeys() (own keys, finish func()) {
	return keys{"guards": notRun, "critique": notRun}, func() {}
}
