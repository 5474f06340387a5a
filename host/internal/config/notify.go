package config

// Hook is a placeholder.
type Hook struct{}

func readNotify(*node) []Hook { return []Hook{} }
