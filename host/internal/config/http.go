package config

// HTTP is server.http.
type HTTP struct{}

func readHTTP(*node) HTTP { return HTTP{} }

// private lists the files that no plugin may read.
func (HTTP) private() []string { return nil }
