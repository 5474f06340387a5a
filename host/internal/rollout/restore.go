package rollout

// keepForRollback runs as m.v replaces m.live.
func (m *mover) keepForRollback() error { return nil }
