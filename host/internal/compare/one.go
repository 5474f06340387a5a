package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/tool"
)

// A pair is a served call, and what the candidate made of it.
type pair struct {
	*Call
	live, candidate tool.Outcome
	// fields and writes are where the two differ, and noisy the fields that were left out.
	fields, noisy []string
	writes        []writeDifference
	ignore        []string
	quote         quoter
}

// one compares the candidate's outcome with a call's. Fault tells whether a model or
// upstream has let a request down.
func (c *Comparer) one(ctx context.Context, call *Call, outcome tool.Outcome, fault func() error) (t Tally, err error) {
	p := &pair{Call: call, live: unblocked(call.Outcome), candidate: outcome, ignore: c.Tool.Promote.Shadow.Ignore, quote: c.quoter(call)}
	if call.Remote {
		t.addUncomparedWrites(p)
	}
	if why := p.obstacle(fault()); why != "" {
		t.incomparable(p, why)
		t.addNewWrite(p)
		return t, nil
	}
	p.fields, p.writes = resultDifferences(p.live, outcome, p.ignore), call.writeDifferences(outcome, p.ignore)
	if err := c.leaveOutNoise(ctx, p); err != nil {
		return t, err
	}
	if err := fault(); err != nil { // so noise may have gone unseen
		t.incomparable(p, p.obstacle(err))
		return t, nil
	}
	t.count(p)
	if c.Score != nil {
		live, liveErr := c.Score(ctx, call.Args, p.live)
		candidate, candidateErr := c.Score(ctx, call.Args, outcome)
		t.addScores(p, live, candidate, cmp.Or(liveErr, candidateErr))
	}
	return t, nil
}

// unblocked is an outcome as the tool gave it, whatever a guard made of that.
func unblocked(o tool.Outcome) tool.Outcome {
	if o.Status != tool.Blocked || o.Output == nil {
		return o
	}
	o.Status, o.Error, o.Value = tool.OK, nil, asJSON(o.Output)
	return o
}

// asJSON takes what is not JSON as text.
func asJSON(data []byte) []byte {
	if !json.Valid(data) {
		data, _ = json.Marshal(string(data)) // a string always encodes
	}
	return data
}

// obstacle says why the two cannot be compared, if they cannot.
func (p *pair) obstacle(fault error) string {
	switch missed := p.candidate.Tape.Missed(); {
	case p.untaped():
		return "the live call has no tape"
	case p.live.Status == tool.Blocked:
		return "a guard blocked the live call, and its result was not kept"
	case p.ModelFault:
		return "a model was down for the live call, or past its budget"
	case unavailable(p.live) || unavailable(p.candidate):
		return "an upstream did not answer"
	case InOutage(p.live):
		return "the live call failed while a server that it asked was down"
	case fault != nil:
		return p.quote.name(fault.Error())
	case len(missed) > 0 && missed[0].Op == "dropped":
		return missed[0].Detail
	case len(missed) > 0:
		return strings.TrimSpace(fmt.Sprintf("the live call has no answer to %s %s %s", missed[0].Kind, missed[0].Op, p.quote.text(missed[0].Target)))
	}
	return ""
}

func codeOf(o tool.Outcome) host.Code {
	if o.Error == nil {
		return ""
	}
	return o.Error.Code
}

// resultDifferences compares results by field, and failures by their code.
func resultDifferences(a, b tool.Outcome, ignore []string) []string {
	switch {
	case codeOf(a) != codeOf(b):
		return []string{whole}
	case a.Error != nil:
		return nil
	}
	return differences(a.Value, b.Value, ignore)
}

// leaveOutNoise drops the differences that the live version has with itself.
func (c *Comparer) leaveOutNoise(ctx context.Context, p *pair) error {
	var own []string // where it differs from itself on this call
	c.noise.about(p.Version)
	switch unexplained := slices.ContainsFunc(p.fields, func(f string) bool { return !c.noise.fields[f] }); {
	case p.Remote:
		own = c.noise.repeated(p.Args, p.live, p.ignore)
	case codeOf(p.live) == codeOf(p.candidate) && (unexplained || len(p.writes) > 0):
		again, err := c.Again(ctx, p.Version, c.request(p.Call))
		if err != nil {
			return err
		}
		if len(again.Tape.Missed()) == 0 && codeOf(again) == codeOf(p.live) {
			own = resultDifferences(p.live, again, p.ignore)
			c.noise.learn(own)
			p.writes = without(p.writes, p.writeDifferences(again, p.ignore))
		}
	}
	if codeOf(p.live) == codeOf(p.candidate) {
		p.fields = slices.DeleteFunc(p.fields, func(f string) bool {
			noisy := c.noise.fields[f] || slices.Contains(own, f)
			if noisy {
				p.noisy = append(p.noisy, f)
			}
			return noisy
		})
	}
	return nil
}
