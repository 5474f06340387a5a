package serve

// notifier is a placeholder.
type notifier struct{}

func (*notifier) start(*Server) {}
func (*notifier) stop() error { return nil }
