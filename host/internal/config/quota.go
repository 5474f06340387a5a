package config

// Quota is a budget for an interval.
type Quota struct{}

// Budgets is server.budgets.
type Budgets struct{}

func readQuota(*node) Quota { return Quota{} }

func readBudgets(*node) Budgets { return Budgets{} }

// readLimits reads a tool's limits, output_tokens among them.
func (t *Tool) readLimits(n *node) { t.Limits = readLimits(n) }
