package main

import "strings"

// labelTail labels the country, ZIP code and state, and returns what is before them.
func labelTail(ws words) words {
	ws = ws.takeLast(ws.suffix(countries), "CountryName")
	hasZip := endsWithZip(ws)
	if hasZip {
		ws = ws.takeLast(1, "ZipCode")
	}
	return ws.takeLast(stateLength(ws, hasZip), "StateName")
}

func endsWithZip(ws words) bool {
	if len(ws) < 2 {
		return false
	}
	before := ws[:len(ws)-1]
	zip, _, _ := strings.Cut(ws.last().key, "-")
	if !isNumber(zip) || before.suffix(boxTypes) > 0 || before.last().key == "#" {
		return false
	}
	if len(zip) == 4 { // a spreadsheet dropped its leading zero
		return stateLength(before, false) > 0
	}
	return len(zip) == 5 || len(zip) == 9
}

// stateLength counts the words of the state that ws ends with. Many states are
// also street words (Ct, NE, Washington), so without a comma before the state
// there must be room for a street and a city.
func stateLength(ws words, hasZip bool) int {
	n := ws.suffix(states)
	before := ws[:len(ws)-n]
	switch {
	case n == 0 || len(before) == 0:
		return 0
	case directions[ws.last().key] && streetTypes[before.last().key]:
		return 0
	case before.last().comma || !before[0].hasDigit():
		return n
	case len(before) < 3 || len(before) == 3 && directions[before[1].key]:
		return 0
	case !hasZip && (before.last().isOrdinal() || isStreetType(ws.last()) && !before.hasStreetType()):
		return 0
	}
	return n
}
