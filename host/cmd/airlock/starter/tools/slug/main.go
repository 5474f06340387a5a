// Command slug turns a title into a URL slug.
package main

import (
	"regexp"
	"strings"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Title string `json:"title"`
}

type result struct {
	Slug string `json:"slug"`
}

// A first rewrite: make this `[^a-z0-9]+`, so that punctuation goes too.
// A second: spell "é" as "e", and so on.
var separators = regexp.MustCompile(`\s+`)

func slug(a args) (result, error) {
	dashed := separators.ReplaceAllString(strings.ToLower(a.Title), "-")
	return result{Slug: strings.Trim(dashed, "-")}, nil
}

func init() { sdk.Tool(slug) }

func main() {} // never runs
