//go:build !linux

package worker

func beforeServing(string) {}

func tryWalls(string) error { return nil }
