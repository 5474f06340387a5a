package conformance

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

// BenchmarkJavaScriptAgainstGo gives the two languages turns in each round. It
// reports the median time of a live call in each, reset included, and their ratio.
// With nothing to compare, "empty" is what a call costs around the plugin's work.
func BenchmarkJavaScriptAgainstGo(b *testing.B) {
	modules := [][]byte{goPlugin(b, "distance"), goPlugin(b, "distance.ts")}
	for _, m := range modes {
		plugins := []*host.Plugin{m.load(b, modules[0], host.Spec{}), m.load(b, modules[1], host.Spec{})}
		b.Run(m.name+"/empty", func(b *testing.B) { duel(b, plugins, pairOf("", "", 1)) })
		b.Run(m.name+"/small", func(b *testing.B) {
			duel(b, plugins, pairOf("Invoice 1042 of 3 May, total 99.50", "Invoice 1024 of 8 May, total 95.90", 1))
		})
	}
}

func duel(b *testing.B, plugins []*host.Plugin, input []byte) {
	const turn = 20 // calls
	want := invoke(b, plugins[0], string(input), nil).Output
	times := make([][]time.Duration, len(plugins))
	for b.Loop() {
		for i, p := range plugins {
			for range turn {
				start := time.Now()
				got, err := p.Call(b.Context(), "invoke", input, nil)
				times[i] = append(times[i], time.Since(start))
				if err != nil || !bytes.Equal(got.Output, want) {
					b.Fatalf("got %s, %v; want %s", got.Output, err, want)
				}
			}
		}
	}
	inGo, inJS := median(times[0]), median(times[1])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(inGo.Microseconds()), "go-µs")
	b.ReportMetric(float64(inJS.Microseconds()), "js-µs")
	b.ReportMetric(float64(inJS)/float64(inGo), "js/go")
}

// BenchmarkTypeScriptToFirstResult times the whole of "airlock run" on a script
// that it has never seen, with a warm cache: the start of the command, bundling,
// the start of a worker, loading, the snapshot and one call.
func BenchmarkTypeScriptToFirstResult(b *testing.B) {
	source, err := os.ReadFile("plugins/distance.ts")
	if err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "rewrite.ts")
	run := func(version int) time.Duration {
		rewrite := bytes.Replace(source, []byte("distance:"), fmt.Appendf(nil, "version: %d, distance:", version), 1)
		if err := os.WriteFile(path, rewrite, 0o666); err != nil {
			b.Fatal(err)
		}
		cmd := airlock(b, "run", path, "--isolation", "process", "--input", `{"a":"kitten","b":"sitting"}`)
		start := time.Now()
		got, err := cmd.Output()
		if want := fmt.Sprintf(`{"version":%d,"distance":3,"numbers":0}`, version); err != nil || string(got) != want {
			b.Fatalf("got %s, %v; want %s", got, err, want)
		}
		return time.Since(start)
	}
	run(0) // warms the cache
	var times []time.Duration
	for b.Loop() {
		times = append(times, run(len(times)+1))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(median(times).Milliseconds()), "ms")
}
