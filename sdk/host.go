package sdk

// Each capability is a package-level function, so that the linker keeps its
// imports only in a plugin that uses it.

// Config returns the value that the operator set for key, as with
// airlock run --config KEY=VALUE. Outside WebAssembly no key is set.
func Config(key string) (value string, ok bool) { return configValue(key) }

// Log adds a line to the call's trace. Outside WebAssembly it goes to
// standard error.
func Log(message string) { logLine(message) }
