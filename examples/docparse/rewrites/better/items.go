package main

import (
	"slices"
	"strconv"
	"strings"
)

type item struct {
	Description string `json:"description"`
	Quantity    int    `json:"quantity"`
	Price       cents  `json:"unit_price"`
	Amount      cents  `json:"amount"`
}

// fillers are the words of a line that belong to no column.
var fillers = strings.Fields("x × @ = - * €")

// parseItem reads a line that ends with an amount and also holds a price and a
// whole quantity whose product it is. The other words are the description.
func parseItem(words []string) (item, bool) {
	words, amount := cutAmount(words)
	words, price := cutAmount(words)
	if price == 0 || amount%price != 0 {
		return item{}, false
	}
	quantity := int(amount / price)
	words, ok := cutLast(words, func(w string) bool { return w == strconv.Itoa(quantity) })
	if len(words) > 1 && isDigits(words[0]) { // the line's position
		words = words[1:]
	}
	words = slices.DeleteFunc(words, func(w string) bool { return slices.Contains(fillers, w) })
	return item{strings.Join(words, " "), quantity, price, amount}, ok && len(words) > 0
}

// cutAmount takes the last amount out of words.
func cutAmount(words []string) ([]string, cents) {
	amount := findAmount(words)
	rest, _ := cutLast(words, func(w string) bool { return parseAmount(w) != 0 })
	return rest, amount
}

// cutLast returns words without the last one that matches.
func cutLast(words []string, match func(string) bool) ([]string, bool) {
	for i, w := range slices.Backward(words) {
		if match(w) {
			return slices.Concat(words[:i], words[i+1:]), true
		}
	}
	return words, false
}
