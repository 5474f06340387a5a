//go:build race

package worker

// slowdown is how many times longer this build takes to compile a module.
const slowdown = 10
