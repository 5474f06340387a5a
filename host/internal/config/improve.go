package config

// Improve is a placeholder.
type Improve struct{}

func readImprove(*node) Improve { return Improve{} }

func (p *Project) checkProposers(*node) {}
