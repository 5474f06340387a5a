package config

// Watch is a tool's "watch". Its zero value is the default.
type Watch struct{}

// Audit is server.audit. Its zero value is the default.
type Audit struct{}

func readWatch(*node) Watch { return Watch{} }

func readAudit(*node) Audit { return Audit{} }
