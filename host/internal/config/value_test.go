package config

import (
	"encoding/json"
	"flag"
	"strconv"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/jsonx"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"4096": 4096, "1B": 1, "256MiB": 256 << 20, "256 mib": 256 << 20, "256Mi": 256 << 20,
		"1.5GB": 1.5e9, "0.1KiB": 102, "1_000kb": 1e6, "1e6": 1e6, "010": 10,
		// These are refused.
		"": 0, "0": 0, "MiB": 0, "-1MiB": 0, "256M": 0, "1,5GB": 0, "NaN": 0, "0x10": 0, "1/2KB": 0, "9e18KB": 0,
	} {
		if got, err := ParseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	f.Add("1.5 GiB")
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := ParseSize(text); err == nil {
			if again, _ := ParseSize(strconv.FormatInt(size, 10)); size < 1 || again != size {
				t.Fatalf("%d, then %d", size, again)
			}
		}
	})
}

func anyValue(depth int) *rapid.Generator[any] {
	text := rapid.OneOf(rapid.StringMatching(`[ -;=-~é]{0,6}`), rapid.SampledFrom([]string{"null", "true", "no", "007", "1e3"}))
	options := []*rapid.Generator[any]{rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), text.AsAny()}
	if depth > 0 {
		inner := anyValue(depth - 1)
		options = append(options, rapid.SliceOfN(inner, 1, 3).AsAny(), rapid.MapOfN(text, inner, 1, 3).AsAny())
	}
	return rapid.OneOf(options...)
}

func TestYAMLBecomesTheSameJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SliceOfN(anyValue(3), 5, 5).Draw(t, "value")
		text, _ := yaml.Marshal(value)
		want, _ := json.Marshal(value)
		var l loader
		if got := readJSON(l.parse("f", text)); l.problems.Err() != nil || !jsonx.Equal(got, want) {
			t.Fatalf("%s gave %s, %v", text, got, l.problems.Err())
		}
	})
}
