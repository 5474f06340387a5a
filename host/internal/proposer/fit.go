package proposer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// bytesPerToken stands in for a tokeniser, which each model has of its own. Prose
// has about four, and code and JSON nearer three.
const bytesPerToken = 3

// A section is a heading, text that is never cut, and items that may be.
type section struct {
	title, text string
	// items are in order of use. A section that has them is left out with its last.
	items []string
	// what names the items, to say how many were cut.
	what string
	// The item at i ranks first+i*step among those of all sections. The highest are cut first.
	first, step int
}

// fit writes as much of the sections as the tokens hold. If that is not even what is
// never cut, it returns the tokens that are needed.
func fit(sections []section, tokens int) (text string, needed int) {
	if all := write(sections, sections); tokensOf(all) <= tokens {
		return all, 0
	}
	kept := slices.Clone(sections)
	for i := range kept {
		kept[i].items = nil
	}
	least := write(sections, kept) // its list of what was cut is the longest there can be
	room := tokens*bytesPerToken - len(least)
	if room < 0 {
		return "", tokensOf(least)
	}
	for _, p := range byRank(sections) {
		s, item := &kept[p.section], sections[p.section].items[p.item]
		size := len(paragraph(item))
		if len(s.items) == 0 {
			size += len(s.head())
		}
		if size <= room {
			s.items, room = append(s.items, item), room-size
		}
	}
	return write(sections, kept), 0
}

func tokensOf(text string) int { return (len(text) + bytesPerToken - 1) / bytesPerToken }

type place struct{ section, item, rank int }

func byRank(sections []section) (places []place) {
	for i, s := range sections {
		for j := range s.items {
			places = append(places, place{i, j, s.first + j*s.step})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.rank, b.rank) })
	return places
}

// write puts the list of what was cut before the last section, which says what to do.
func write(all, kept []section) string {
	var out strings.Builder
	var cut []string
	for i, s := range kept {
		if n := len(all[i].items) - len(s.items); n > 0 {
			cut = append(cut, fmt.Sprintf("%s (%d)", s.what, n))
		}
		if i == len(kept)-1 && len(cut) > 0 {
			out.WriteString(paragraph("Left out for lack of room: " + strings.Join(cut, ", ") + "."))
		}
		if s.what == "" || len(s.items) > 0 {
			out.WriteString(s.head())
		}
		for _, item := range s.items {
			out.WriteString(paragraph(item))
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (s section) head() string { return paragraph("## "+s.title) + paragraph(s.text) }

func paragraph(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimRight(text, "\n") + "\n\n"
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
