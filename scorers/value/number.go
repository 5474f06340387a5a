package value

import (
	"strconv"
	"strings"
)

// maxPlainDigits is the most digits before the point that need no exponent.
const maxPlainDigits = 21

// maxNumber is the length past which text is not read as a number.
const maxNumber = 1000

// Number reads a finite decimal number, such as "-1.5e3" or " 007 ". NaN,
// infinities and whatever overflows a float64 are not numbers.
func Number(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if len(text) > maxNumber || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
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
	case point > maxPlainDigits:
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
