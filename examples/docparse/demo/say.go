package main

import (
	"context"
	"fmt"
	"strings"
)

const width = 80

func (s *story) say(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

// show gives a verdict with the first reason of each kind.
func (s *story) show(v verdict) {
	s.say("  %s", strings.ToUpper(v.State))
	alike := map[string]int{}
	for _, r := range v.Reasons {
		alike[r.Code]++
	}
	for _, r := range v.Reasons {
		switch n := alike[r.Code]; {
		case n == 1:
			s.bullet(r.Message)
		case n > 1:
			s.bullet(fmt.Sprintf("%s (and %d more like it)", r.Message, n-1))
		}
		delete(alike, r.Code)
	}
}

func (s *story) bullet(text string) {
	line := "    -"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > width {
			s.say("%s", line)
			line = "     "
		}
		line += " " + word
	}
	s.say("%s", line)
}

// showSample calls the tool on the sample, and shows some fields of its answer.
func (s *story) showSample(ctx context.Context) map[string]any {
	fields := s.client.call(ctx, s.sample)
	field := func(name string) any {
		if value := fields[name]; value != nil && value != "" {
			return value
		}
		return "none"
	}
	s.say("  The client reads %s: number %v, date %v, total %v", s.sample.ID, field("invoice_number"), field("invoice_date"), field("total"))
	return fields
}
