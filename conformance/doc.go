// Package conformance tests Airlock from outside, through package host and the
// airlock command, and benchmarks it against its peers. It has only tests.
package conformance
