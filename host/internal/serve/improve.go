package serve

// improver is a placeholder.
type improver struct{}

func (*improver) start(*Server) {}
func (*improver) stop() error { return nil }
