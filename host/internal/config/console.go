package config

// Console is a placeholder.
type Console struct{}

func readConsole(*node) Console { return Console{} }
