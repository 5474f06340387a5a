package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/gate"
)

// roomFor is how much of a result may be source or cases. The rest is for what frames them.
const roomFor = maxResult - 8<<10

// A page is a result that is being written.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// fact writes a labelled line, unless the value is empty. Further lines of the
// value are indented, so that they cannot pass for ours.
func (p *page) fact(label, value string) {
	if value != "" {
		p.line("%s: %s", label, strings.ReplaceAll(strings.TrimSpace(value), "\n", "\n    "))
	}
}

func (p *page) reasons(label string, reasons []gate.Reason) {
	for _, r := range reasons {
		p.fact(label, r.Message)
	}
}

// next ends the page.
func (p *page) next(format string, args ...any) string {
	return p.String() + "\nNext: " + fmt.Sprintf(format, args...)
}

// code writes text in a fence that it cannot close.
func (p *page) code(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	p.line("%s\n%s\n%[1]s", fence, strings.TrimSuffix(text, "\n"))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
