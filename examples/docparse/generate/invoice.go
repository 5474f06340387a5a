package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"
)

// An invoice is both the data that a layout prints and the expected output.
type invoice struct {
	Vendor   string `json:"vendor"`
	Number   string `json:"invoice_number"`
	Date     day    `json:"invoice_date"`
	Due      *day   `json:"due_date,omitempty"`
	Currency string `json:"currency"`
	Subtotal cents  `json:"subtotal"`
	Tax      cents  `json:"tax,omitempty"`
	Total    cents  `json:"total"`
	Items    []item `json:"line_items"`

	Customer string `json:"-"`
	Rate     int    `json:"-"` // of tax, in percent
	Terms    int    `json:"-"` // days until it is due
}

type item struct {
	Position    int    `json:"-"`
	Description string `json:"description"`
	Quantity    int    `json:"quantity"`
	Price       cents  `json:"unit_price"`
	Amount      cents  `json:"amount"`
}

type cents int

func (c cents) MarshalJSON() ([]byte, error) {
	return json.Marshal(float64(c) / 100)
}

type day struct{ time.Time }

func (d day) MarshalJSON() ([]byte, error) {
	return json.Marshal(d.Format(time.DateOnly))
}

// Plus returns the day n days later.
func (d day) Plus(n int) day { return day{d.AddDate(0, 0, n)} }

type dice struct{ *rand.Rand }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func newInvoice(d dice, l layout) invoice {
	inv := invoice{
		Vendor:   company(d, l.locale),
		Customer: company(d, l.locale),
		Date:     day{time.Date(2024, time.January, 1+d.IntN(730), 0, 0, 0, 0, time.UTC)},
		Currency: pick(d, l.currencies...),
		Rate:     pick(d, l.rates...),
		Terms:    pick(d, l.terms...),
	}
	inv.Number = number(d, inv.Date.Year())
	if inv.Terms > 0 {
		inv.Due = new(inv.Date.Plus(inv.Terms))
	}
	for i, good := range d.Perm(len(l.locale.goods))[:pick(d, 1, 1, 2, 2, 3)] {
		it := item{
			Position:    i + 1,
			Description: l.locale.goods[good],
			Quantity:    pick(d, 1, 1, 2, 3, 4, 5, 8, 12, 25),
			Price:       cents(5 * (20 + d.IntN(pick(d, 500, 3000, 9000)))),
		}
		it.Amount = it.Price * cents(it.Quantity)
		inv.Items = append(inv.Items, it)
		inv.Subtotal += it.Amount
	}
	inv.Tax = (inv.Subtotal*cents(inv.Rate) + 50) / 100
	inv.Total = inv.Subtotal + inv.Tax
	return inv
}

func company(d dice, l locale) string {
	return pick(d, nameStarts...) + pick(d, nameEnds...) + " " + pick(d, l.trades...) + pick(d, l.legalForms...)
}

func number(d dice, year int) string {
	n := 100 + d.IntN(9900)
	return pick(d,
		fmt.Sprintf("INV-%d", n),
		fmt.Sprintf("%06d", n),
		fmt.Sprintf("%d-%04d", year, n),
		fmt.Sprintf("%c%d/%d", 'A'+d.IntN(8), year%100, n),
	)
}
