package worker

import (
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// BenchmarkCall times calls that do next to nothing, so that the differences are
// what a worker costs. An "ask" makes one request of its World.
func BenchmarkCall(b *testing.B) {
	const batchSize = 100
	inline, worker := loadInline(b, wasmtest.Wat(b, testModule), patient), load(b, patient)
	for _, export := range []string{"echo", "ask"} {
		r := request(export, strings.Repeat("0", 90))
		single := func(p engine.Runner) func(*testing.B) {
			return func(b *testing.B) {
				for b.Loop() {
					wantOutput(b, p.Call(b.Context(), r, &world{}), string(r.Input))
				}
			}
		}
		b.Run(export+"/inline", single(inline))
		b.Run(export+"/worker", single(worker))
		b.Run(export+"/batch", func(b *testing.B) {
			requests := slices.Repeat([]engine.Request{r}, batchSize)
			for b.Loop() {
				for _, out := range worker.Batch(b.Context(), requests, slices.Repeat([]abi.World{&world{}}, batchSize)) {
					wantOutput(b, out, string(r.Input))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchSize), "ns/op")
		})
	}
}

// BenchmarkStart times a worker's whole life, with a tiny module.
func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		load(b, patient).Close()
	}
}
