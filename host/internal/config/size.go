package config

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"unicode"
)

var sizeUnits = map[string]int64{
	"": 1, "b": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30,
}

// ParseSize reads a positive number of bytes, such as "256MiB", "1.5 gb" or
// "4096". MB is 1,000,000 and MiB is 1,048,576; a bare M could be either, and
// is refused. A fraction of a byte is dropped.
func ParseSize(text string) (int64, error) {
	trimmed := strings.TrimSpace(text)
	digits := strings.TrimRightFunc(trimmed, unicode.IsLetter)
	unit, known := sizeUnits[strings.ToLower(trimmed[len(digits):])]
	number, ok := parseDecimal(digits)
	if !known || !ok {
		return 0, fmt.Errorf("%.60q is not a size: write it like 256MiB, with B, KiB, MiB, GiB, KB, MB or GB", text)
	}
	number.Mul(number, big.NewRat(unit, 1))
	size := new(big.Int).Quo(number.Num(), number.Denom())
	switch {
	case !size.IsInt64():
		return 0, fmt.Errorf("%.60q is too large a size", text)
	case size.Sign() == 0:
		return 0, fmt.Errorf("%.60q is not a size of at least one byte", text)
	}
	return size.Int64(), nil
}

// decimal is short enough, in digits and exponent, for exact arithmetic to be cheap.
var decimal = regexp.MustCompile(`^\+?(\d[\d_]{0,40}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?$`)

// parseDecimal reads a number that is not negative. Unlike YAML, it never
// takes a leading zero for octal.
func parseDecimal(text string) (*big.Rat, bool) {
	text = strings.TrimSpace(text)
	if !decimal.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(strings.ReplaceAll(text, "_", ""))
}
