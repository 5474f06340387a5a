package serve

// proposers is a placeholder.
type proposers struct{}

func (*proposers) start(*Server) {}
func (*proposers) stop() error { return nil }
