package main

import (
	"maps"
	"strings"
	"testing"
	"unicode"
)

type parts = map[string]string

var tests = []struct {
	name, text string
	want       parts
}{
	{"empty", " , ", parts{}},
	{"with commas", "18 N. Teasel Ave., Apt 2 B, Oxlip, OH 44001-1234, USA", parts{
		"AddressNumber": "18", "StreetNamePreDirectional": "N.", "StreetName": "Teasel", "StreetNamePostType": "Ave.",
		"OccupancyType": "Apt", "OccupancyIdentifier": "2 B",
		"PlaceName": "Oxlip", "StateName": "OH", "ZipCode": "44001-1234", "CountryName": "USA",
	}},
	{"without commas", "18 teasel ridge rd sw oxlip park new york", parts{
		"AddressNumber": "18", "StreetName": "teasel ridge", "StreetNamePostType": "rd",
		"StreetNamePostDirectional": "sw", "PlaceName": "oxlip park", "StateName": "new york",
	}},
	{"Ct is a court", "18 Old Teasel Ct", parts{
		"AddressNumber": "18", "StreetName": "Old Teasel", "StreetNamePostType": "Ct",
	}},
	{"CT is a state, and St a saint", "18 Teasel Ave St Oxlip CT 6001", parts{
		"AddressNumber": "18", "StreetName": "Teasel", "StreetNamePostType": "Ave",
		"PlaceName": "St Oxlip", "StateName": "CT", "ZipCode": "6001",
	}},
	{"a state names a street", "18 W Ohio", parts{
		"AddressNumber": "18", "StreetNamePreDirectional": "W", "StreetName": "Ohio",
	}},
	{"a direction names a street", "18 1/2 East Lane", parts{
		"AddressNumber": "18", "AddressNumberSuffix": "1/2", "StreetName": "East", "StreetNamePostType": "Lane",
	}},
	{"a street without a type", "18 Teasel San Oxlip CA", parts{
		"AddressNumber": "18", "StreetName": "Teasel", "PlaceName": "San Oxlip", "StateName": "CA",
	}},
	{"a numbered road", "18 Old State Route 7 N", parts{
		"AddressNumber": "18", "StreetNamePreModifier": "Old", "StreetNamePreType": "State Route",
		"StreetName": "7", "StreetNamePostDirectional": "N",
	}},
	{"a box number is no ZIP code", "RR 4 Box 12345", parts{
		"USPSBoxGroupType": "RR", "USPSBoxGroupID": "4", "USPSBoxType": "Box", "USPSBoxID": "12345",
	}},
	{"a building and two units", "Oxlip Tower 18 Teasel St, 3rd Floor, Room 9", parts{
		"BuildingName": "Oxlip Tower", "AddressNumber": "18", "StreetName": "Teasel", "StreetNamePostType": "St",
		"OccupancyIdentifier": "3rd", "OccupancyType": "Floor", "SubaddressType": "Room", "SubaddressIdentifier": "9",
	}},
	{"a landmark", "Teasel Zoo,Oxlip,TX", parts{"LandmarkName": "Teasel Zoo", "PlaceName": "Oxlip", "StateName": "TX"}},
}

func TestParse(t *testing.T) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := parse(tt.text); !maps.Equal(got, tt.want) {
				t.Errorf("parse(%q)\n got %v\nwant %v", tt.text, got, tt.want)
			}
		})
	}
}

// FuzzParse checks that every letter and digit ends up in a named field, once.
func FuzzParse(f *testing.F) {
	for _, tt := range tests {
		f.Add(tt.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := parse(text)
		if lost, ok := got[""]; ok {
			t.Errorf("%q has no field", lost)
		}
		var all strings.Builder
		for _, part := range got {
			all.WriteString(part + " ")
		}
		if !maps.Equal(countLetters(all.String()), countLetters(text)) {
			t.Errorf("parse(%q) = %q", text, got)
		}
	})
}

func countLetters(text string) map[rune]int {
	counts := map[rune]int{}
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			counts[r]++
		}
	}
	return counts
}
