package config

// Git is a placeholder.
type Git struct{}

func readGit(*node) Git { return Git{} }
