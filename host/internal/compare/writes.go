package compare

import (
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/tool"
)

// A writeDifference is one way in which the nth writes of two calls differ.
type writeDifference struct {
	n    int
	part string // a path in the body, or one of these
}

const (
	partMissing = "(missing)"
	partAction  = "(action)"
	partTarget  = "(target)"
)

// writesOf lists an outcome's writes, as far as they can be held against the call's.
func (c *Call) writesOf(o tool.Outcome) []host.Write {
	writes := o.Tape.Writes()
	if c.Outcome.Status == tool.Blocked { // its state was not saved
		writes = slices.DeleteFunc(writes, func(w host.Write) bool { return w.Kind == "state" })
	}
	return writes
}

// writeDifferences pairs the writes by their order, and not by their targets, so
// that a random name is only one more part that can be noise.
func (c *Call) writeDifferences(o tool.Outcome, ignore []string) (found []writeDifference) {
	if c.Remote {
		return nil
	}
	a, b := c.writesOf(c.Outcome), c.writesOf(o)
	ignore = slices.DeleteFunc(slices.Clone(ignore), func(path string) bool { return path == "" }) // that is the result
	for n := range min(len(a), len(b)) {
		if a[n].Kind != b[n].Kind || a[n].Op != b[n].Op {
			found = append(found, writeDifference{n, partAction})
		}
		if a[n].Target != b[n].Target {
			found = append(found, writeDifference{n, partTarget})
		}
		for _, path := range differences(a[n].Body, b[n].Body, ignore) {
			found = append(found, writeDifference{n, path})
		}
	}
	if len(a) != len(b) {
		found = append(found, writeDifference{min(len(a), len(b)), partMissing})
	}
	return found
}

func without(found, noise []writeDifference) []writeDifference {
	noisy := map[writeDifference]bool{}
	for _, d := range noise {
		noisy[d] = true
	}
	return slices.DeleteFunc(found, func(d writeDifference) bool { return noisy[d] })
}

// newWrite returns the candidate's write, if the first request that the live call
// could not answer was one.
func (p *pair) newWrite() (host.Write, bool) {
	missed := p.candidate.Tape.Missed()
	if len(missed) == 0 || p.Outcome.Tape == nil {
		return host.Write{}, false
	}
	made := p.Outcome.Tape.Writes()
	for _, w := range p.candidate.Tape.Writes() {
		sameAddress := func(other host.Write) bool { return w.Op == other.Op && w.Target == other.Target }
		if e := missed[0]; w.Kind == e.Kind && w.Op == e.Op && (w.Kind == "http" || w.Target == e.Target) && !slices.ContainsFunc(made, sameAddress) {
			return w, true
		}
	}
	return host.Write{}, false
}
