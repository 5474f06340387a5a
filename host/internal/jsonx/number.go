package jsonx

import (
	"strconv"
	"strings"
)

// The powers of ten between which a number is written without an exponent.
const minPlain, maxPlain = -6, 20

// canonicalNumber respells a valid JSON number. It works on the digits as
// text, so it is exact, and linear in their count whatever the exponent.
func canonicalNumber(literal string) string {
	if unsigned, negative := strings.CutPrefix(literal, "-"); negative {
		if s := canonicalNumber(unsigned); s != "0" {
			return "-" + s
		}
		return "0"
	}
	mantissa, exponent, _ := strings.Cut(strings.ToLower(literal), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	// From here on the value is d.ddd × 10^exponent.
	exponent = add(exponent, int64(len(digits)-len(fraction)-1))
	digits = strings.TrimRight(digits, "0")

	power, err := strconv.Atoi(exponent)
	switch {
	case err != nil || power < minPlain || power > maxPlain:
		return withPoint(digits, 1) + "e" + exponent
	case power < 0:
		return "0." + strings.Repeat("0", -power-1) + digits
	default:
		return withPoint(digits, power+1)
	}
}

// withPoint writes digits with n of them before the decimal point.
func withPoint(digits string, n int) string {
	if len(digits) <= n {
		return digits + strings.Repeat("0", n-len(digits))
	}
	return digits[:n] + "." + digits[n:]
}

// add returns decimal + delta, always with a sign. decimal may be of any
// length, or empty for zero; delta has fewer than 18 digits.
func add(decimal string, delta int64) string {
	magnitude := strings.TrimLeft(decimal, "+-0")
	if len(magnitude) <= 18 {
		n, _ := strconv.ParseInt(decimal, 10, 64) // fails only on "", and then gives 0
		if n += delta; n < 0 {
			return strconv.FormatInt(n, 10)
		}
		return "+" + strconv.FormatInt(n, 10)
	}
	sign, carry := "+", delta
	if decimal[0] == '-' {
		sign, carry = "-", -delta
	}
	sum := []byte("0" + magnitude)
	for i := len(sum) - 1; carry != 0; i-- {
		column := int64(sum[i]-'0') + carry
		digit := (column%10 + 10) % 10
		sum[i], carry = '0'+byte(digit), (column-digit)/10
	}
	return sign + strings.TrimLeft(string(sum), "0")
}
