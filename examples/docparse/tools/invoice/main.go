// Command invoice is a first attempt at an invoice extractor. It knows English
// labels at the start of a line, numeric dates and two orders of columns.
package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text string `json:"text"`
}

type invoice struct {
	Vendor   string  `json:"vendor,omitempty"`
	Number   string  `json:"invoice_number,omitempty"`
	Date     string  `json:"invoice_date,omitempty"`
	Due      string  `json:"due_date,omitempty"`
	Currency string  `json:"currency,omitempty"`
	Subtotal float64 `json:"subtotal,omitempty"`
	Tax      float64 `json:"tax,omitempty"`
	Total    float64 `json:"total,omitempty"`
	Items    []item  `json:"line_items,omitempty"`
}

type item struct {
	Description string  `json:"description"`
	Quantity    float64 `json:"quantity"`
	Price       float64 `json:"unit_price"`
	Amount      float64 `json:"amount"`
}

func init() { sdk.Tool(extract) }

func main() {}

func extract(a args) (invoice, error) {
	lines := strings.Split(strings.NewReplacer("|", " ", "€", "").Replace(a.Text), "\n")
	inv := invoice{Vendor: strings.TrimSpace(lines[0]), Currency: currency(a.Text)}
	for _, line := range lines[1:] {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		label, value := strings.ToLower(strings.TrimSuffix(words[0], ":")), words[len(words)-1]
		switch it, isItem := parseItem(words); {
		case isItem:
			inv.Items = append(inv.Items, it)
		case strings.Contains(line, "Due") && date(value) != "":
			inv.Due = date(value)
		case date(value) != "":
			inv.Date = date(value)
		case label == "invoice" && inv.Number == "":
			inv.Number = strings.TrimPrefix(value, "#")
		case label == "subtotal":
			inv.Subtotal = number(value)
		case label == "tax" || label == "vat":
			inv.Tax = number(value)
		case label == "total":
			inv.Total = number(value)
		}
	}
	return inv, nil
}

// parseItem reads a line that ends with a price and an amount. The quantity is
// before or after the description.
func parseItem(words []string) (item, bool) {
	n := len(words) - 2
	if n < 2 {
		return item{}, false
	}
	quantity, description := number(words[n-1]), words[:n-1]
	if quantity == 0 {
		quantity, description = number(words[0]), words[1:n]
	}
	it := item{strings.Join(description, " "), quantity, number(words[n]), number(words[n+1])}
	return it, it.Quantity > 0 && it.Price > 0 && it.Amount > 0
}

func currency(text string) string {
	switch {
	case strings.Contains(text, "€"):
		return "EUR"
	case strings.Contains(text, "£"):
		return "GBP"
	case strings.Contains(text, "$"):
		return "USD"
	}
	return ""
}

// number returns 0 for what is not a number.
func number(word string) float64 {
	if i := len(word) - 3; i > 0 && word[i] == ',' { // a decimal comma
		word = strings.ReplaceAll(word[:i], ".", "") + "." + word[i+1:]
	}
	digits := strings.ReplaceAll(strings.TrimLeft(word, "$£"), ",", "")
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "0123456789.") != "" {
		return 0
	}
	return n
}

func date(word string) string {
	for _, format := range []string{time.DateOnly, "2006/01/02", "01/02/2006", "2.1.2006"} {
		if t, err := time.Parse(format, word); err == nil {
			return t.Format(time.DateOnly)
		}
	}
	return ""
}
