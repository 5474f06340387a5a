package config

// Upstream is an entry of "mcpServers".
type Upstream struct{ Name, Prefix string }

func readUpstreams(*node) map[string]*Upstream { return nil }

// checkUpstreams runs once the whole file is read. root is the file.
func (p *Project) checkUpstreams(*node) {}

// upstreamFiles lists files that hold an upstream's secrets.
func (p *Project) upstreamFiles() []string { return nil }
