//go:build !race

package worker

// slowdown is how many times longer this build takes to compile a module. The
// race detector, in an embedder's tests, makes it more.
const slowdown = 1
