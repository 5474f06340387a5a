// Command spin is prepared for the demo. It shows a bug that never returns, on
// any input: each call is stopped at the tool's time limit and scores 0.
package main

import (
	"strings"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text string `json:"text"`
}

func init() { sdk.Tool(extract) }

func main() {}

func extract(a args) (map[string]string, error) {
	fields := map[string]string{}
	for rest := a.Text + "\n"; rest != ""; {
		line, _, _ := strings.Cut(rest, "\n")
		if vendor, ok := strings.CutPrefix(line, "From: "); ok {
			fields["vendor"] = vendor
		}
		rest = rest[len(line):] // the bug: it never steps over the newline
	}
	return fields, nil
}
