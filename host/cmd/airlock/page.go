package main

import (
	"cmp"
	"os"
	"regexp"
	"strings"

	"github.com/airlock/airlock/host/internal/report"
	"github.com/airlock/airlock/host/internal/term"
)

// How much a page shows of what can be any length. --json has it all.
const (
	maxRows    = 25
	maxCases   = 5
	maxExcerpt = 400 // columns of a value
	maxNote    = 140 // columns of a remark in a long table
)

func (a *app) printHeading(text string) { a.stdout.Line("\n%s", term.Bold.Of(text)) }

// printTable writes a table after a blank line, unless it is empty.
func (a *app) printTable(t term.Table) {
	if t.Len() > 0 {
		a.stdout.Line("")
		a.stdout.Table(t)
	}
}

// printLowest writes a table with a row for each item, or for the maxRows that
// rank lowest.
func printLowest[T any](a *app, header []string, items map[string]T, rank func(T) float64, cells func(T) []any) {
	table := term.Table{Header: header}
	for _, name := range report.Lowest(items, maxRows, rank) {
		table.Add(append([]any{cmp.Or(name, "(whole)")}, cells(items[name])...)...)
	}
	a.printTable(table)
	a.printMore(len(items) - maxRows)
}

func (a *app) printMore(n int) {
	if n > 0 {
		a.stdout.Line("  %s", term.Dim.Of("and "+grouped(int64(n))+" more"))
	}
}

func excerpt(text string) string { return term.Clip(text, maxExcerpt) }

func (a *app) printWarnings(warnings []string) {
	for _, warning := range warnings {
		a.stderr.Block(term.Yellow.Of("warning: "), shorten(warning))
	}
}

// warnNow is for a warning that comes during work, so it has a writer of its own
// and draws over any progress line.
func warnNow(message string) {
	w := term.New(os.Stderr)
	if w.Terminal() {
		w.Raw("\r")
	}
	w.Block(term.Yellow.Of("warning: "), message)
}

// step is a command that the user may want next.
type step struct{ command, why string }

// step makes one that can be pasted where this command was typed.
func (a *app) step(why string, args ...string) step {
	if a.dir != "" {
		args = append([]string{"-C", a.dir}, args...)
	}
	command := "airlock"
	for _, arg := range args {
		command += " " + shellWord(arg)
	}
	return step{command, why}
}

func (a *app) printNext(steps ...step) {
	if len(steps) == 0 {
		return
	}
	a.stdout.Line("\nNext:")
	widest := 0
	for _, s := range steps {
		widest = max(widest, len([]rune(s.command)))
	}
	for _, s := range steps {
		if s.why == "" {
			a.stdout.Line("  %s", s.command)
			continue
		}
		padding := strings.Repeat(" ", widest-len([]rune(s.command)))
		a.stdout.Line("  %s%s  %s", s.command, padding, term.Dim.Of("# "+s.why))
	}
}

var plainWord = regexp.MustCompile(`^[\w./:=+@-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
