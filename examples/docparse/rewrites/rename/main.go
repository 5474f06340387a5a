// Command rename is prepared for the demo. It shows a breaking change: its
// contract.yaml renames the parameter text to document, so callers that send
// text would fail. It extracts only the vendor, since the contract is the point.
package main

import (
	"strings"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Document string `json:"document"`
}

func init() { sdk.Tool(extract) }

func main() {}

func extract(a args) (map[string]string, error) {
	vendor, _, _ := strings.Cut(a.Document, "\n")
	return map[string]string{"vendor": vendor}, nil
}
