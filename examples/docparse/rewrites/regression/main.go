// Command regression is prepared for the demo. It shows a tidy simplification
// that is worse: it reads only "Label: value" lines, so the gate rejects it
// for a lower score on the dev cases.
package main

import (
	"encoding/json"
	"strings"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text string `json:"text"`
}

func init() { sdk.Tool(extract) }

func main() {}

func extract(a args) (map[string]any, error) {
	vendor, _, _ := strings.Cut(a.Text, "\n")
	fields := map[string]any{"vendor": vendor}
	for line := range strings.Lines(a.Text) {
		label, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch label = strings.ToLower(label); label {
		case "invoice number", "invoice no", "invoice #":
			fields["invoice_number"] = value
		case "subtotal", "tax", "total":
			var amount float64
			if json.Unmarshal([]byte(strings.TrimLeft(value, "$£€")), &amount) == nil {
				fields[label] = amount
			}
		}
	}
	return fields, nil
}
