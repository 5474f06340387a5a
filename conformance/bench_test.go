package conformance

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	extism "github.com/extism/go-sdk"

	"github.com/airlock/airlock/host"
)

// contender is a way to call the benchmark's plugin.
type contender struct {
	name string
	call func(input []byte) ([]byte, error)
}

// stockHost calls a module on extism/go-sdk as that must be used to get what
// Airlock gives: compiled once, a new instance for each call, and a timeout.
func stockHost(b *testing.B, module []byte) contender {
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: module}}, Timeout: 10_000}
	compiled, err := extism.NewCompiledPlugin(b.Context(), manifest, extism.PluginConfig{EnableWasi: true}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { compiled.Close(b.Context()) })
	return contender{"extism", func(input []byte) ([]byte, error) {
		p, err := compiled.Instance(b.Context(), extism.PluginInstanceConfig{})
		if err != nil {
			return nil, err
		}
		defer p.Close(b.Context())
		_, output, err := p.Call("invoke", input)
		return output, err
	}}
}

func pairOf(a, b string, times int) []byte {
	return fmt.Appendf(nil, `{"a":%q,"b":%q}`, strings.Repeat(a, times), strings.Repeat(b, times))
}

// BenchmarkAgainstExtism gives each contender a turn in each round, so that a
// noisy machine slows them alike. It reports each one's median time for a live
// call, reset included, and how many times faster than Extism's that is.
func BenchmarkAgainstExtism(b *testing.B) {
	module := goPlugin(b, "distance")
	contenders := []contender{stockHost(b, module)}
	for _, m := range modes {
		p := m.load(b, module, host.Spec{})
		contenders = append(contenders, contender{m.name, func(input []byte) ([]byte, error) {
			result, err := p.Call(b.Context(), "invoke", input, nil)
			return result.Output, err
		}})
	}
	for _, w := range []struct {
		name  string
		input []byte
		turn  int // calls
	}{
		{"small", pairOf("Invoice 1042 of 3 May, total 99.50", "Invoice 1024 of 8 May, total 95.90", 1), 20},
		{"heavy", pairOf("the quick brown fox 12345", "a lazy dog jumps over 987", 40), 2},
		{"long", pairOf("the quick brown fox 12345", "a lazy dog jumps over 987", 160), 1},
	} {
		b.Run(w.name, func(b *testing.B) { race(b, contenders, w.input, w.turn) })
	}
}

func race(b *testing.B, contenders []contender, input []byte, turn int) {
	want, err := contenders[0].call(input)
	if err != nil {
		b.Fatal(err)
	}
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			for range turn {
				start := time.Now()
				got, err := c.call(input)
				times[i] = append(times[i], time.Since(start))
				if err != nil || !bytes.Equal(got, want) {
					b.Fatalf("%s: got %s, %v; want %s", c.name, got, err, want)
				}
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		b.ReportMetric(float64(median(times[i]).Microseconds()), c.name+"-µs")
		if i > 0 {
			b.ReportMetric(float64(median(times[0]))/float64(median(times[i])), c.name+"-×")
		}
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
