package main

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"
)

//go:embed layouts
var templates embed.FS

// A layout is one way to print an invoice. Its template is layouts/TAG.tmpl.
// Each invoice draws one value from each list.
type layout struct {
	tag        string
	locale     locale
	currencies []string
	dates      []string // in the form of time.Format
	numbers    []numberFormat
	rates      []int
	terms      []int // 0 is no due date
	smudged    bool  // misread here and there, as by OCR
	pinned     int   // how many of its cases are pinned
}

type numberFormat struct{ thousands, decimal string }

var (
	bare       = numberFormat{"", "."}
	commas     = numberFormat{",", "."}
	points     = numberFormat{".", ","}
	spaces     = numberFormat{" ", ","}
	apostrophe = numberFormat{"'", "."}
)

var layouts = []layout{
	{
		tag: "classic", locale: english, currencies: []string{"USD"}, pinned: 4,
		dates: []string{"2006-01-02", "01/02/2006"}, numbers: []numberFormat{bare, commas},
		rates: []int{0, 6, 8}, terms: []int{14, 30},
	},
	{
		tag: "columns", locale: english, currencies: []string{"USD"},
		dates: []string{"01/02/2006", "Jan 2, 2006", "1/2/06"}, numbers: []numberFormat{commas},
		rates: []int{5, 7}, terms: []int{15, 30, 45},
	},
	{
		tag: "british", locale: english, currencies: []string{"GBP", "GBP", "EUR"},
		dates: []string{"2 January 2006", "02/01/2006", "02-Jan-2006"}, numbers: []numberFormat{commas},
		rates: []int{5, 20}, terms: []int{0, 28, 30},
	},
	{
		tag: "german", locale: german, currencies: []string{"EUR"},
		dates: []string{"02.01.2006", "2.1.2006", "2006-01-02"}, numbers: []numberFormat{points},
		rates: []int{7, 19}, terms: []int{14, 30},
	},
	{
		tag: "french", locale: french, currencies: []string{"EUR"},
		dates: []string{"02/01/2006", "2006-01-02"}, numbers: []numberFormat{spaces},
		rates: []int{10, 20}, terms: []int{0, 30, 60},
	},
	{
		tag: "receipt", locale: english, currencies: []string{"USD", "CAD", "AUD"},
		dates: []string{"2006-01-02", "2006/01/02", "2 Jan 2006"}, numbers: []numberFormat{bare},
		rates: []int{0, 5, 10}, terms: []int{0},
	},
	{
		tag: "stacked", locale: english, currencies: []string{"CHF", "EUR", "SEK"},
		dates: []string{"2006-01-02", "02.01.2006"}, numbers: []numberFormat{bare, apostrophe},
		rates: []int{0, 8, 25}, terms: []int{10, 30},
	},
	{
		tag: "email", locale: english, currencies: []string{"USD", "GBP", "EUR"},
		dates: []string{"2006-01-02", "2 January 2006", "January 2, 2006"}, numbers: []numberFormat{commas},
		rates: []int{8, 20}, terms: []int{7, 14},
	},
	{
		tag: "scan", locale: english, currencies: []string{"USD", "GBP"}, smudged: true,
		dates: []string{"2006-01-02", "January 2, 2006"}, numbers: []numberFormat{bare, commas},
		rates: []int{6, 20}, terms: []int{0, 30},
	},
}

var symbols = map[string]string{"USD": "$", "GBP": "£", "EUR": "€", "CAD": "CA$", "AUD": "A$"}

// render invents an invoice and prints it.
func (l layout) render(d dice) (string, invoice, error) {
	inv := newInvoice(d, l)
	dates, numbers := pick(d, l.dates...), pick(d, l.numbers...)
	t, err := template.New(l.tag+".tmpl").Funcs(template.FuncMap{
		"pick":   func(from ...string) string { return pick(d, from...) },
		"oneIn":  func(n int) bool { return d.IntN(n) == 0 },
		"date":   func(t day) string { return t.Format(dates) },
		"num":    numbers.format,
		"money":  func(c cents) string { return symbols[inv.Currency] + numbers.format(c) },
		"serial": func() int { return 1000 + d.IntN(9000) },
	}).ParseFS(templates, "layouts/"+l.tag+".tmpl")
	if err != nil {
		return "", inv, err
	}
	var b strings.Builder
	if err := t.Execute(&b, inv); err != nil {
		return "", inv, err
	}
	text := strings.TrimSpace(b.String())
	if l.smudged {
		text = smudge(d, text)
	}
	return text, inv, nil
}

func (f numberFormat) format(c cents) string {
	whole := strconv.Itoa(int(c / 100))
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + f.thousands + whole[i:]
	}
	return fmt.Sprintf("%s%s%02d", whole, f.decimal, c%100)
}

var lookalikes = map[rune]rune{'0': 'O', '1': 'l', '5': 'S', 'o': '0', 'l': '1', 'e': 'c'}

// smudge swaps some characters for ones that look like them. The expected
// output keeps the true values.
func smudge(d dice, text string) string {
	return strings.Map(func(r rune) rune {
		if other, ok := lookalikes[r]; ok && d.IntN(25) == 0 {
			return other
		}
		return r
	}, text)
}
