package main

import "slices"

func isStreetType(w word) bool { return streetTypes[w.key] || placeTypes[w.key] }

func (ws words) hasStreetType() bool {
	return slices.ContainsFunc(ws, func(w word) bool { return streetTypes[w.key] })
}

func isHouseNumber(w word) bool { return w.hasDigit() && !w.isOrdinal() || w.key == "one" }

// startsStreet reports whether the next phrase is a street, not a city or a building.
func startsStreet(ws words) bool {
	p := ws.phrase()
	if len(p) < 2 {
		return false
	}
	if isHouseNumber(p[0]) {
		// A building may have a number too: then the street comes after it.
		next := ws[len(p):].phrase()
		return !buildings[p.last().key] || len(next) < 2 || !isHouseNumber(next[0])
	}
	return p[1:].hasStreetType() || routeLength(p) > 0
}

// labelStreet labels the street that ws starts with, and counts its words.
// With wantCity, it leaves some for the city if nothing else could be one.
func labelStreet(ws words, wantCity bool) int {
	p := ws.phrase()
	rest := labelHouseNumber(p)
	if len(rest) > 1 && directions[rest[0].key] && !isWholeName(rest) {
		rest = rest.take(1, "StreetNamePreDirectional")
	}
	if rest[0].key == "old" && routeLength(rest[1:]) > 0 {
		rest = rest.take(1, "StreetNamePreModifier")
	}
	wantCity = wantCity && len(p) == len(ws) && !endsStreet(p)
	if n := routeLength(rest); n > 0 {
		rest = rest.take(n, "StreetNamePreType").take(1, "StreetName")
	} else {
		rest = labelName(rest, wantCity)
	}
	end := len(p) - len(rest)
	return end + labelPostDirection(ws[end:], ws[end-1].comma)
}

// endsStreet reports whether a phrase ends as a street does, and so holds no city.
func endsStreet(ws words) bool {
	return ws.last().comma && (streetTypes[ws.last().key] || directions[ws.last().key] || ws.last().hasDigit())
}

func labelHouseNumber(ws words) words {
	if !isHouseNumber(ws[0]) {
		return ws
	}
	ws = ws.take(1, "AddressNumber")
	if len(ws) < 2 {
		return ws
	}
	letter := ws[0].isLetter() && !directions[ws[0].key] && len(ws) > 2 && !isStreetType(ws[1])
	if letter || fractions[ws[0].key] {
		return ws.take(1, "AddressNumberSuffix")
	}
	return ws
}

// isWholeName reports whether a direction is the name itself, as in "North Road".
func isWholeName(ws words) bool {
	return streetTypes[ws[1].key] && routeLength(ws[1:]) == 0 && !ws[2:].hasStreetType() && (ws[1].key != "st" || len(ws) == 2)
}

// routeLength counts the words of a type that comes before the name, as in
// "County Road 12" or "Avenue B".
func routeLength(ws words) int {
	n := ws.prefix(routeTypes)
	if len(ws) > 1 && states[ws[0].key] && stateRouteTypes[ws[1].key] {
		n = 2
	}
	if n == 0 || n == len(ws) {
		return 0
	}
	if ws[n].isID() || len(ws[n].key) == 2 && n > 1 {
		return n
	}
	return 0
}

// labelName labels the street's name and the type after it, and returns the rest.
func labelName(ws words, wantCity bool) words {
	if i := typeIndex(ws, wantCity); i > 0 {
		return ws.take(i, "StreetName").take(1, "StreetNamePostType")
	}
	n := len(ws)
	if wantCity && n > 1 {
		n--
		for n > 1 && cityPrefixes[ws[n-1].key] {
			n--
		}
	}
	if n > 1 && directions[ws[n-1].key] {
		n--
	}
	return ws.take(n, "StreetName")
}

// typeIndex finds the street's type, or returns 0. Words that are nearly always
// a type (Road) come before those that also occur in names and cities (Ridge).
func typeIndex(ws words, wantCity bool) int {
	if wantCity {
		ws = ws[:len(ws)-1]
	}
	for i := 1; i < len(ws); i++ {
		if streetTypes[ws[i].key] && !typeFollows(ws[i+1:], wantCity) {
			return i
		}
	}
	for i := len(ws) - 1; i > 0; i-- {
		if placeTypes[ws[i].key] && (wantCity || i == len(ws)-1 || directions[ws[i+1].key]) {
			return i
		}
	}
	return 0
}

// typeFollows reports whether ws starts with a second type, which makes the
// first a part of the name. Before a city, "St" is a saint.
func typeFollows(ws words, wantCity bool) bool {
	return len(ws) > 0 && streetTypes[ws[0].key] && (ws[0].key != "st" || !wantCity)
}

// labelPostDirection labels the direction after a street, and counts its words.
// One that is spelled out, or follows a comma, more often starts a city.
func labelPostDirection(ws words, afterComma bool) int {
	n := ws.prefix(directions)
	if n == 0 {
		return 0
	}
	alone := len(ws.phrase()) == n
	if !alone && (afterComma || len(ws[0].key) > 2 && cityPrefixes[ws[0].key]) {
		return 0
	}
	ws.take(n, "StreetNamePostDirectional")
	return n
}
