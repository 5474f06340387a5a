// Command generate writes the example's corpus of invented invoices, and the
// table of answers that the memorise rewrite embeds. It is seeded, so every
// run writes the same bytes.
package main

//go:generate go run .

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const (
	project        = ".." // go generate and go test both run in this folder
	casesPerLayout = 50
)

// A corpusCase is one line of the corpus.
type corpusCase struct {
	ID       string   `json:"id"`
	Input    input    `json:"input"`
	Expected invoice  `json:"expected"`
	Tags     []string `json:"tags"`
	Pinned   bool     `json:"pinned,omitempty"`
}

type input struct {
	Text string `json:"text"`
}

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for path, data := range files {
		if err := os.WriteFile(filepath.Join(project, path), data, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the generated files by their paths in the project.
func generate() (map[string][]byte, error) {
	cases, err := newCases()
	if err != nil {
		return nil, err
	}
	var corpus, answers bytes.Buffer
	for _, c := range cases {
		fmt.Fprintf(&corpus, "%s\n", compact(c))
		if c.isDev() {
			fmt.Fprintf(&answers, "%s\n=> %s\n", c.Input.Text, compact(c.Expected))
		}
	}
	return map[string][]byte{
		"corpus/invoices.jsonl":         corpus.Bytes(),
		"rewrites/memorise/answers.txt": answers.Bytes(),
	}, nil
}

func newCases() ([]corpusCase, error) {
	var cases []corpusCase
	for i, l := range layouts {
		d := dice{rand.New(rand.NewPCG(1, uint64(i)))}
		for n := 1; n <= casesPerLayout; n++ {
			text, want, err := l.render(d)
			if err != nil {
				return nil, err
			}
			cases = append(cases, corpusCase{
				ID:       fmt.Sprintf("%s-%02d", l.tag, n),
				Input:    input{text},
				Expected: want,
				Tags:     []string{l.tag},
				Pinned:   n <= l.pinned,
			})
		}
	}
	return cases, nil
}

// isDev applies Airlock's rule for a case that has no group.
func (c corpusCase) isDev() bool {
	hash := sha256.Sum256(append([]byte("input:"), compact(c.Input)...))
	return c.Pinned || hash[0]%2 == 0
}

// compact encodes v as JSON without HTML escapes, as the split's hash needs.
func compact(v any) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // only plain structs of strings and integers come here
	}
	return bytes.TrimSpace(b.Bytes())
}
