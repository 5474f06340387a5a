package sdk

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// encodeScore gives the bytes that encode would. It writes an ordinary score by
// hand, for the reason that scan.go reads a case so.
func encodeScore(s Score) ([]byte, error) {
	w := scoreWriter{buf: make([]byte, 0, 128+len(s.Reason))}
	w.raw(`{"score":`)
	w.number(s.Score)
	if s.Pass != nil {
		w.raw(`,"pass":`)
		w.raw(strconv.FormatBool(*s.Pass))
	}
	if s.Reason != "" {
		w.raw(`,"reason":`)
		w.text(s.Reason)
	}
	if len(s.Metrics) > 0 {
		w.raw(`,"metrics":`)
		w.metrics(s.Metrics)
	}
	if w.raw("}"); w.unusual {
		return encode(new(s))
	}
	return w.buf, nil
}

type scoreWriter struct {
	buf     []byte
	unusual bool // it met a value that is for encoding/json to write, or refuse
}

func (w *scoreWriter) raw(s string) { w.buf = append(w.buf, s...) }

func (w *scoreWriter) number(n float64) {
	switch size := math.Abs(n); {
	case size < 1e15 && !math.Signbit(n) && n == float64(int64(n)):
		w.buf = strconv.AppendInt(w.buf, int64(n), 10)
	case size >= 1e-6 && size < 1e21:
		w.buf = strconv.AppendFloat(w.buf, n, 'f', -1, 64)
	default:
		w.unusual = true
	}
}

func (w *scoreWriter) text(s string) {
	w.raw(`"`)
	start := 0
	for i, c := range s {
		switch {
		case c == '"' || c == '\\':
			w.raw(s[start:i])
			w.raw(`\`)
			start = i
		case c < ' ' || c == utf8.RuneError || c == '\u2028' || c == '\u2029':
			w.unusual = true
		}
	}
	w.raw(s[start:])
	w.raw(`"`)
}

func (w *scoreWriter) metrics(metrics map[string]float64) {
	names := make([]string, 0, 8)
	for name := range metrics {
		names = append(names, name)
	}
	slices.Sort(names)
	before := "{"
	for _, name := range names {
		w.raw(before)
		w.text(name)
		w.raw(":")
		w.number(metrics[name])
		before = ","
	}
	w.raw("}")
}
