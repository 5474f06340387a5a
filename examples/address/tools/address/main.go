// Command address is a first attempt at a US address parser. It expects
// "number street, city, state ZIP" and relies on the commas.
package main

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text string `json:"text"`
}

var (
	directions  = strings.Fields("n s e w north south east west")
	streetTypes = strings.Fields("st street ave avenue rd road dr drive blvd boulevard ln lane ct court pl place way")
	unitTypes   = strings.Fields("apt suite ste unit")
)

func init() { sdk.Tool(parse) }

func main() {}

func parse(a args) (map[string]string, error) {
	parts := map[string]string{}
	words := strings.Fields(a.Text)
	if n := len(words) - 1; n > 0 && len(words[n]) >= 5 && startsWithDigit(words[n]) {
		parts["ZipCode"], words = words[n], words[:n]
	}
	if n := len(words) - 1; n > 0 && strings.Contains(a.Text, ",") && len(words[n]) == 2 {
		parts["StateName"], words = words[n], words[:n]
	}
	lines := strings.Split(strings.TrimSuffix(strings.Join(words, " "), ","), ",")
	if n := len(lines) - 1; n > 0 {
		parts["PlaceName"], lines = strings.TrimSpace(lines[n]), lines[:n]
	}
	parseStreet(strings.Fields(strings.Join(lines, " ")), parts)
	return parts, nil
}

func parseStreet(words []string, parts map[string]string) {
	if len(words) > 1 && startsWithDigit(words[0]) {
		parts["AddressNumber"], words = words[0], words[1:]
	}
	if len(words) > 1 && among(directions, words[0]) {
		parts["StreetNamePreDirectional"], words = words[0], words[1:]
	}
	if n := len(words) - 2; n > 0 && among(unitTypes, words[n]) {
		parts["OccupancyType"], parts["OccupancyIdentifier"], words = words[n], words[n+1], words[:n]
	}
	if n := len(words) - 1; n > 0 && among(streetTypes, words[n]) {
		parts["StreetNamePostType"], words = words[n], words[:n]
	}
	if len(words) > 0 {
		parts["StreetName"] = strings.Join(words, " ")
	}
}

func among(list []string, word string) bool {
	return slices.Contains(list, strings.ToLower(strings.TrimSuffix(word, ".")))
}

func startsWithDigit(word string) bool {
	return '0' <= word[0] && word[0] <= '9'
}
