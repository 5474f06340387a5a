package words

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/scorers/value"
)

// A Source is the text that an output should have drawn on.
type Source struct {
	Texts []string

	words  []string         // of all the texts, with "" after each
	places map[string][]int // in words
}

// NewSource takes the texts at a path in a tool's input.
func NewSource(input []byte, at value.Path) (*Source, error) {
	if len(input) == 0 {
		input = []byte("null")
	}
	if len(at) > 0 {
		part, ok := at.In(value.Decode(input))
		if !ok {
			return nil, fmt.Errorf("config.source: the input has no %s", at)
		}
		input = value.Encode(part)
	}
	s := &Source{Texts: slices.Collect(value.Texts(input)), places: map[string][]int{}}
	for _, text := range s.Texts {
		for _, word := range Split(text) {
			s.places[word] = append(s.places[word], len(s.words))
			s.words = append(s.words, word)
		}
		s.words = append(s.words, "")
	}
	return s, nil
}

// Has reports whether one of the texts has these words, from [Split], in a row.
func (s *Source) Has(phrase []string) bool {
	if len(phrase) == 0 {
		return false
	}
	rarest := 0
	for i, word := range phrase {
		if len(s.places[word]) < len(s.places[phrase[rarest]]) {
			rarest = i
		}
	}
	return slices.ContainsFunc(s.places[phrase[rarest]], func(place int) bool {
		start, end := place-rarest, place-rarest+len(phrase)
		return start >= 0 && end <= len(s.words) && slices.Equal(s.words[start:end], phrase)
	})
}
