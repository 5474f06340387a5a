package critics

import (
	"encoding/json"
	"math"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
)

// evidence is what a source holds, in every form that an output may restate it.
type evidence struct {
	source  *words.Source
	numbers map[float64]bool
	dates   map[words.Day]bool
}

func gather(source *words.Source) evidence {
	e := evidence{source, map[float64]bool{}, map[words.Day]bool{}}
	for _, text := range source.Texts {
		if n, ok := value.Number(text); ok { // it may have an exponent
			e.numbers[math.Abs(n)] = true
		}
		for _, n := range words.Numbers(text) {
			e.numbers[n] = true
		}
		for _, day := range words.Dates(text) {
			e.dates[day] = true
		}
	}
	return e
}

// supports takes the text of a string or number.
func (e evidence) supports(text string, isNumber bool) bool {
	// As text, 02134 is not 2134, but 12.50 is 12.5.
	if n, ok := value.Number(text); ok && (isNumber || n != math.Trunc(n) || text[0] != '0') && e.numbers[math.Abs(n)] {
		return true
	}
	for _, order := range []words.Order{words.DayFirst, words.MonthFirst} {
		if day, ok := words.ParseDate(text, order); ok && e.dates[day] {
			return true
		}
	}
	return e.source.Has(words.Split(text))
}

// choices are the values that a schema offers by enum or const. An output picks
// among those, and need not find them in the source.
func choices(outputSchema json.RawMessage) map[any]bool {
	found := map[any]bool{}
	var walk func(v any, offered bool)
	walk = func(v any, offered bool) {
		switch v.(type) {
		case string, json.Number:
			found[v] = found[v] || offered
		}
		for s, child := range value.Children(v) {
			walk(child, s.Key == "enum" || s.Key == "const" || s.InList && offered)
		}
	}
	if outputSchema != nil {
		walk(value.Decode(outputSchema), false)
	}
	return found
}
