package main

import "strings"

// A field is what a label announces.
type field int

const (
	unlabelled field = iota
	vendorField
	numberField
	dateField
	dueField
	termsField
	subtotalField
	taxField
	totalField
	otherField // listed so that "Ship date" is not taken for "date"
)

const longestLabel = 4 // words, with a colon that stands apart

var labels = index(map[field]string{
	vendorField: "from, vendor, supplier, seller, sold by, lieferant, fournisseur",
	numberField: `invoice, invoice no, invoice number, tax invoice, receipt, receipt no, reference, our ref,
		rechnung, rechnung nr, rechnungs-nr, rechnungsnummer, facture, facture n°, n° de facture`,
	dateField: `date, dated, invoice date, issue date, date of issue, issued, tax point,
		datum, rechnungsdatum, du, date de facture`,
	dueField:      "due, due date, payment due, pay by, fällig, fällig am, zahlbar bis, échéance, date d'échéance",
	termsField:    "terms, payment terms, zahlbar innerhalb, zahlungsziel",
	subtotalField: "subtotal, sub total, sub-total, net total, net amount, netto, zwischensumme, total ht",
	taxField:      "tax, sales tax, total tax, vat, gst, hst, mwst, ust, tva",
	totalField: `total, total due, grand total, amount due, balance due,
		brutto, gesamtbetrag, total ttc, net à payer`,
	otherField: `to, bill to, ship to, customer, client, kunde, po, order no, order date, ship date,
		delivery date, lieferdatum, vat no, tax id, page, subject, fax, received, paid, copy`,
})

func index(lists map[field]string) map[string]field {
	byLabel := map[string]field{}
	for f, list := range lists {
		for label := range strings.SplitSeq(list, ",") {
			byLabel[strings.TrimSpace(label)] = f
		}
	}
	return byLabel
}

// matchLabel finds the longest label that words starts with, and counts its words.
func matchLabel(words []string) (f field, n int) {
	label := ""
	for i, w := range words[:min(longestLabel, len(words))] {
		if w = strings.ToLower(strings.Trim(w, ":.#")); w != "" {
			label = strings.TrimSpace(label + " " + w)
		}
		if match, ok := labels[label]; ok {
			f, n = match, i+1
		}
	}
	return f, n
}
