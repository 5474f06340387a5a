package pages

import "slices"

// some is the first of a list, and how many more it has.
type some[T any] struct {
	Shown []T
	More  int
}

func first[T any](limit int, all []T) some[T] {
	return some[T]{all[:min(len(all), limit)], max(len(all)-limit, 0)}
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return !keep(each) })
}

func newestFirst[T any](oldestFirst []T) []T {
	all := slices.Clone(oldestFirst)
	slices.Reverse(all)
	return all
}
