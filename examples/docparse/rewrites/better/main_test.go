package main

import (
	"encoding/json"
	"reflect"
	"testing"
)

var tests = []struct {
	name, text string
	want       invoice
}{
	{"empty", "", invoice{}},
	{
		"saved with a BOM and CRLF",
		"\ufeffOXLIP WORKS\r\n\r\nInvoice No: 77\r\nDate: 2025-03-04\r\nBolts  2  $1.50  $3.00\r\nTotal: $3.00\r\n",
		invoice{
			Vendor: "OXLIP WORKS", Number: "77", Date: "2025-03-04", Currency: "USD", Total: 300,
			Items: []item{{"Bolts", 2, 150, 300}},
		},
	},
	{
		"the vendor is not the customer",
		"INVOICE\nBill To: Nettle Ltd\nFrom: Oxlip Works",
		invoice{Vendor: "Oxlip Works"},
	},
	{"stamps are passed over", "*** COPY ***\nPAID\nOxlip Works", invoice{Vendor: "Oxlip Works"}},
	{
		"labels above their values",
		"Reference\tDue date\nA-1\t5 May 2025\nSubtotal\tTotal CHF\n1'000.00\t1'080.00",
		invoice{Number: "A-1", Due: "2025-05-05", Currency: "CHF", Subtotal: 100000, Total: 108000},
	},
	{
		"two labels in a line",
		"Facture n° F7 du 03/04/2025\nTVA 20 % : 1 200,00 €",
		invoice{Number: "F7", Date: "2025-04-03", Currency: "EUR", Tax: 120000},
	},
	{
		"US dollars put the month first, and terms give the due date",
		"Ship Date: 03/01/2025  Date: 03/04/2025  Terms: Net 30\nAmount Due  $9.00",
		invoice{Date: "2025-03-04", Due: "2025-04-03", Currency: "USD", Total: 900},
	},
	{"a day that does not exist", "Date: 2025-02-30", invoice{}},
	{"a VAT number is not a tax", "VAT No: 123.45\nVAT @ 17.50%: £7.00", invoice{Currency: "GBP", Tax: 700}},
	{
		"items in any order of columns",
		"3 x Tape @ 2.00  6.00\nRope 5 m | 4,00 | 5 | 20,00\n7  Kleber  2  1.000,00  2.000,00",
		invoice{Items: []item{{"Tape", 3, 200, 600}, {"Rope 5 m", 5, 400, 2000}, {"Kleber", 2, 100000, 200000}}},
	},
	{"an item must add up", "Oxlip Works\n3  Tape  2.00  8.00", invoice{Vendor: "Oxlip Works"}},
}

func TestExtract(t *testing.T) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := extract(tt.text); !reflect.DeepEqual(got, tt.want) {
				t.Errorf("extract(%q)\n got %+v\nwant %+v", tt.text, got, tt.want)
			}
		})
	}
}

func FuzzExtract(f *testing.F) {
	for _, tt := range tests {
		f.Add(tt.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		inv := extract(text)
		if _, err := json.Marshal(inv); err != nil {
			t.Fatal(err)
		}
		for _, it := range inv.Items {
			if it.Price*cents(it.Quantity) != it.Amount {
				t.Errorf("%+v does not add up", it)
			}
		}
	})
}
