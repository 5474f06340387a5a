package typed

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/jsonx"
)

var (
	// decimal is a number with any sign, leading zeros, or digits on one side of its point only.
	decimal = regexp.MustCompile(`^([-+]?)(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)
	// doubtful has one mark, which could group thousands or start the decimals.
	doubtful = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// pointNumber and commaNumber go by their decimal mark, and may group thousands.
	pointNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$`)
	commaNumber = regexp.MustCompile(`^[-+]?(\d+,\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(([. ]\d{3})+,\d+|(\.\d{3}){2,}))$`)
	rounded     = regexp.MustCompile(`^-?\d(?:[.,](\d+))?E\+(\d\d)$`)

	plainMarks = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "'", " ", "’", " ")
	fromPoint  = strings.NewReplacer(",", "", " ", "")
	fromComma  = strings.NewReplacer(".", "", " ", "", ",", ".")
)

func digits(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r < '0' || r > '9' })
}

// lostDigits recognises 1.23457E+11, as a spreadsheet saves a whole number that
// is too wide for its cell.
func lostDigits(word string) bool {
	if !strings.Contains(word, "E+") {
		return false
	}
	parts := rounded.FindStringSubmatch(word)
	if parts == nil {
		return false
	}
	exponent, _ := strconv.Atoi(parts[2]) // two digits
	return len(parts[1]) < exponent
}

// number reads a number as it is written in most of the world.
func (c *Column) number(out []byte, word string, k kinds) ([]byte, error) {
	if digits(word) && word[0] != '0' {
		return append(out, word...), nil
	}
	plain, mark := plainMarks.Replace(word), byte(0)
	switch comma := strings.Contains(plain, ","); {
	case doubtful.MatchString(plain) && (k&fraction == 0 || comma && !c.Semicolons && c.mark == 0):
		return nil, fmt.Errorf("%q could be in thousands or have decimals: write it with no thousands mark, and a point before any decimals", word)
	case doubtful.MatchString(plain) && comma && c.mark != '.':
		plain, mark = fromComma.Replace(plain), ','
	case pointNumber.MatchString(plain):
		if strings.ContainsAny(plain, ",.") {
			mark = '.'
		}
		plain = fromPoint.Replace(plain)
	case commaNumber.MatchString(plain):
		plain, mark = fromComma.Replace(plain), ','
	case strings.Contains(plain, "."):
		mark = '.'
	}
	spelt, ok := asJSONNumber(plain)
	if !ok {
		return nil, fmt.Errorf("%.60q is not a number: write digits alone, with no unit or symbol", word)
	}
	if c.mark = cmp.Or(c.mark, mark); mark != 0 && mark != c.mark {
		return nil, fmt.Errorf("%.60q has %q before decimals, but a cell above has %q: use one of them, and no thousands mark", word, mark, c.mark)
	}
	if k&fraction == 0 && spelling(spelt) == fraction {
		whole, _ := jsonx.Canonical([]byte(spelt)) // it is a JSON number
		if spelt = string(whole); spelling(spelt) != integer {
			return nil, fmt.Errorf("%.60q is not a whole number", word)
		}
	}
	return append(out, spelt...), nil
}

// asJSONNumber respells a decimal, and keeps every digit that counts.
func asJSONNumber(word string) (string, bool) {
	parts := decimal.FindStringSubmatch(word)
	if parts == nil || parts[2]+parts[3] == "" {
		return "", false
	}
	spelt := strings.TrimPrefix(parts[1], "+") + cmp.Or(strings.TrimLeft(parts[2], "0"), "0")
	if parts[3] != "" {
		spelt += "." + parts[3]
	}
	return spelt + parts[4], true
}
