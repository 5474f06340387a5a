package words

import (
	"strings"

	"github.com/airlock/airlock/scorers/value"
)

// Numbers lists every reading of the numbers in text, without their signs:
// "1,250" may be 1250, 1.25, or 1 and 250.
func Numbers(text string) (found []float64) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isDigit(r) && r != '.' && r != ',' }) {
		run = strings.TrimLeft(strings.TrimRight(run, ".,"), ",")
		readings := []string{run}
		if strings.Contains(run, ",") {
			readings = append(strings.Split(run, ","), ungroup(run, ",", "."))
		}
		for _, reading := range append(readings, ungroup(run, ".", ",")) {
			if n, ok := value.Number(reading); ok {
				found = append(found, n)
			}
		}
	}
	return found
}

// ungroup rewrites a number with the given separator of thousands and decimal
// point, or returns "" if it is not written so.
func ungroup(run, separator, point string) string {
	whole, fraction, _ := strings.Cut(run, point)
	groups := strings.Split(whole, separator)
	if len(groups) > 1 && len(groups[len(groups)-1]) != 3 {
		return ""
	}
	return strings.Join(groups, "") + "." + fraction
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
