package sdk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
)

const hostCase = `{"input":{"a":[1,-0.5e+3,true,false,null,{}]},"output":"é\n\u00e9","expected":"x","config":{},"trace":[],` +
	`"usage":{"fuel":1,"memory":2,"tokens":3,"latency_ms":0.25,"cost":1e-7},"later_key":[]}`

func TestTheScannerTakesWhatTheHostSends(t *testing.T) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(hostCase), "", "\t"); err != nil {
		t.Fatal(err)
	}
	for _, input := range [][]byte{[]byte(hostCase), indented.Bytes()} {
		var w wireCase
		var u Usage
		if !members(input, w.set) || !members(w.Usage, u.set) || u != (Usage{1, 2, 3, 0.25, 1e-7}) {
			t.Errorf("declined %s, or misread its usage as %+v", input, u)
		}
	}
}

func sameAsEncodingJSON[T any](t *testing.T, data []byte, decode func([]byte) (T, error)) T {
	t.Helper()
	got, err := decode(data)
	if want, wantErr := unmarshal[T](data); !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("%q: got %+v, %v; want %+v, %v", data, got, err, want, wantErr)
	}
	return got
}

func FuzzDecodeCase(f *testing.F) {
	f.Add([]byte(hostCase))
	for _, seed := range []string{``, `null`, `{`, `{} x`, `{"Output":1}`, `{"\u006futput":1}`, `{"uſage":{}}`, `{"output":1,"output":2}`, `{"output":1,}`, `{"output" 1}`} {
		f.Add([]byte(seed))
	}
	for _, value := range []string{
		`01`, `-`, `1.`, `1e`, `.5`, `1.e2`, `tru`, `[1,]`, `[1 2]`, `"\x"`, `"\u12g4"`, `"\`, "\"\x01\"", "\"\xff\"", `"plain"`, `null`,
		`{"fuel":1.5}`, `{"Fuel":1}`, `{"cost":null}`, `{"cost":1e999}`, strings.Repeat("[", 100) + strings.Repeat("]", 100),
	} {
		f.Add(fmt.Appendf(nil, `{"output":%s,"usage":%[1]s,"trace":%[1]s}`, value))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		w := sameAsEncodingJSON(t, input, splitCase)
		sameAsEncodingJSON(t, w.Output, decodePart[string])
		sameAsEncodingJSON(t, w.Output, decodePart[json.RawMessage])
		if w.Usage != nil {
			sameAsEncodingJSON(t, w.Usage, decodeUsage)
		}
		if w.Trace != nil {
			sameAsEncodingJSON(t, w.Trace, decodeTrace)
		}
	})
}

func FuzzEncodeScore(f *testing.F) {
	for _, n := range []float64{0, math.Copysign(0, -1), 1, -2, 1. / 3, 1e-6, 1e-7, 1e15, 1e20, 1e21, math.NaN(), math.Inf(1)} {
		f.Add(n, "")
	}
	for _, text := range []string{`got "a\b" <é>`, "a\nb", "\xff", "\u2028", "\x7f"} {
		f.Add(0.5, text)
	}
	f.Fuzz(func(t *testing.T, n float64, text string) {
		for _, s := range []Score{{Score: n}, {Pass: new(n > 0), Reason: text}, {Metrics: map[string]float64{text: n, "b": 1}}} {
			got, err := encodeScore(s)
			if want, wantErr := encode(&s); !bytes.Equal(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
				t.Fatalf("got %s, %v; want %s, %v", got, err, want, wantErr)
			}
		}
	})
}
