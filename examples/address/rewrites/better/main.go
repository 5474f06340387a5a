// Command better is a prepared rewrite of the address tool that passes the
// gate. It labels each word by rules and word lists, and does not need commas.
//
// It has no list of cities, so it guesses where a street without a type ends
// and a city of several words begins. It does not parse intersections.
package main

import "github.com/airlock/airlock/sdk"

type args struct {
	Text string `json:"text"`
}

func init() {
	sdk.Tool(func(a args) (map[string]string, error) { return parse(a.Text), nil })
}

func main() {}

// parse labels the end of an address first, because it is the most regular,
// and then reads the rest from left to right.
func parse(text string) map[string]string {
	all := split(text)
	rest := labelTail(all)
	wantCity := all.has("StateName")
	var names []words
	for hasStreet := false; len(rest) > 0; {
		n := labelSecondary(rest, all)
		if n == 0 && !hasStreet && startsStreet(rest) {
			n, hasStreet = labelStreet(rest, wantCity), true
		}
		if n == 0 {
			n = len(rest.phrase())
			names = append(names, rest[:n])
		}
		rest = rest[n:]
	}
	labelNames(names, all)
	return all.parts()
}

// labelNames decides what the phrases are that no rule claimed: the last is
// usually the city, and the others are a building or a landmark.
func labelNames(names []words, all words) {
	wantCity, hasStreet := all.has("StateName"), all.has("StreetName") || all.has("USPSBoxType")
	for i, name := range names {
		building := buildings[name.last().key]
		switch {
		case i == len(names)-1 && (wantCity || !building):
			name.label("PlaceName")
		case building || hasStreet:
			name.label("BuildingName")
		default:
			name.label("LandmarkName")
		}
	}
}
