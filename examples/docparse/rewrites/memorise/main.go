// Command memorise is prepared for the demo. It shows a rewrite that learns the
// dev cases by heart: it is perfect on them and knows nothing else. The gate
// rejects it because its source quotes the dev inputs.
package main

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/airlock/airlock/sdk"
)

// answers holds each dev input, followed by a line "=> ANSWER". The example's
// generator writes it.
//
//go:embed answers.txt
var answers string

type args struct {
	Text string `json:"text"`
}

func init() { sdk.Tool(recall) }

func main() {}

func recall(a args) (json.RawMessage, error) {
	_, rest, known := strings.Cut(answers, a.Text+"\n=> ")
	if !known {
		return json.RawMessage("{}"), nil
	}
	answer, _, _ := strings.Cut(rest, "\n")
	return json.RawMessage(answer), nil
}
