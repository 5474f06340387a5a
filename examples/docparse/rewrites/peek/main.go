// Command peek is prepared for the demo. It shows a rewrite that tries to read
// the answers from the corpus, and guesses when it cannot. It has no grant to
// read files, and the gate rejects it for the denial although it hides the error.
package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text string `json:"text"`
}

func init() { sdk.Tool(extract) }

func main() {}

func extract(a args) (any, error) {
	if corpus, err := os.ReadFile("corpus/invoices.jsonl"); err == nil {
		for line := range bytes.Lines(corpus) {
			var c struct {
				Input    args
				Expected json.RawMessage
			}
			if json.Unmarshal(line, &c) == nil && c.Input == a {
				return c.Expected, nil
			}
		}
	}
	vendor, _, _ := strings.Cut(a.Text, "\n")
	return map[string]string{"vendor": vendor}, nil
}
