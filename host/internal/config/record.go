package config

// Record is server.record. Its zero value is the default.
type Record struct{}

func readRecord(*node) Record { return Record{} }
