// Command better is prepared for the demo. It shows a rewrite that earns its
// promotion: it finds labels anywhere in a line or above their values, in three
// languages, and finds line items by their arithmetic in any order of columns.
//
// It does not follow prose, repair misread characters, read negative amounts or
// fractional quantities, or join a description that wraps onto a second line.
package main

import (
	"time"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text string `json:"text"`
}

type invoice struct {
	Vendor   string `json:"vendor,omitempty"`
	Number   string `json:"invoice_number,omitempty"`
	Date     string `json:"invoice_date,omitempty"`
	Due      string `json:"due_date,omitempty"`
	Currency string `json:"currency,omitempty"`
	Subtotal cents  `json:"subtotal,omitempty"`
	Tax      cents  `json:"tax,omitempty"`
	Total    cents  `json:"total,omitempty"`
	Items    []item `json:"line_items,omitempty"`
}

func init() {
	sdk.Tool(func(a args) (invoice, error) { return extract(a.Text), nil })
}

func main() {}

func extract(text string) invoice {
	var inv invoice
	var rest []line
	for _, l := range splitLines(text) {
		if it, ok := parseItem(l.words()); ok {
			inv.Items = append(inv.Items, it)
		} else {
			rest = append(rest, l)
		}
	}
	found := findValues(rest)
	inv.Vendor = vendor(found)
	inv.Number = first(found[numberField], parseID)
	inv.Currency = currency(text)
	inv.Subtotal = first(found[subtotalField], findAmount)
	inv.Tax = first(found[taxField], findAmount)
	inv.Total = first(found[totalField], findAmount)
	inv.Date, inv.Due = dates(found, inv.Currency == "USD")
	return inv
}

// dates returns the day of issue and the day that payment is due, which may be
// given only as a number of days.
func dates(found values, monthFirst bool) (issued, due string) {
	find := func(words []string) time.Time { return parseDate(words, monthFirst) }
	from, until := first(found[dateField], find), first(found[dueField], find)
	if from.IsZero() {
		from = first(found[unlabelled], find)
	}
	if days := first(found[termsField], parseDays); until.IsZero() && !from.IsZero() && days > 0 {
		until = from.AddDate(0, 0, days)
	}
	return formatDate(from), formatDate(until)
}
