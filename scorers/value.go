package scorers

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// decode reads JSON with every number as a json.Number in one spelling, so
// that equal values are deeply equal and no digit is lost.
func decode(raw []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	var v any
	if err := dec.Decode(&v); err != nil {
		return nil, err
	}
	return respell(v), nil
}

func respell(v any) any {
	switch v := v.(type) {
	case json.Number:
		return json.Number(respellNumber(string(v)))
	case []any:
		for i, item := range v {
			v[i] = respell(item)
		}
	case map[string]any:
		for key, member := range v {
			v[key] = respell(member)
		}
	}
	return v
}

// respellNumber lays a number out as JavaScript would, but never rounds it.
// One whose exponent overflows 32 bits keeps its spelling.
func respellNumber(literal string) string {
	unsigned := strings.TrimPrefix(literal, "-")
	sign := literal[:len(literal)-len(unsigned)]
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	point := len(digits) - len(fraction) // how many of the digits precede it
	if hasExponent {
		shift, err := strconv.ParseInt(exponent, 10, 32)
		if err != nil {
			return literal
		}
		point += int(shift)
	}
	digits = strings.TrimRight(digits, "0")
	switch {
	case point > 21:
		return sign + withPoint(digits, 1) + "e+" + strconv.Itoa(point-1)
	case point > 0:
		return sign + withPoint(digits, point)
	case point > -6:
		return sign + "0." + strings.Repeat("0", -point) + digits
	default:
		return sign + withPoint(digits, 1) + "e" + strconv.Itoa(point-1)
	}
}

func withPoint(digits string, point int) string {
	if point < len(digits) {
		return digits[:point] + "." + digits[point:]
	}
	return digits + strings.Repeat("0", point-len(digits))
}

// canonical writes a value from decode with sorted keys and no white space.
func canonical(v any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // what was decoded can be encoded
	return strings.TrimSuffix(b.String(), "\n")
}
