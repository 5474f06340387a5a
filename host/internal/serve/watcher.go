package serve

type watcher struct{}

func (*watcher) start(*Server) {}

func (*watcher) stop() error { return nil }
