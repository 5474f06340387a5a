package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// The kinds of example. They are stored and shown, so they never change.
const (
	KindError        = "error" // only the candidate failed
	KindEmpty        = "empty"
	KindDisagreement = "disagreement"
	KindWrites       = "writes"
	KindUncompared   = "uncompared_write" // the live version is an upstream's tool
	KindScore        = "score"
	KindIncomparable = "incomparable"
)

// Tally is what some calls have shown of a candidate. The zero value is of none.
type Tally struct {
	gate.Traffic
	Fields   []store.Field   `json:"fields"`
	Examples []store.Example `json:"examples"`
}

// Add takes in another tally, and keeps no more fields and examples than the store would.
func (t *Tally) Add(more Tally) {
	t.Traffic.Add(more.Traffic)
	for _, f := range more.Fields {
		t.addField(f)
	}
	for _, e := range more.Examples {
		kept := 0
		for _, other := range t.Examples {
			if other.Kind == e.Kind {
				kept++
			}
		}
		if kept < store.MaxExamples {
			t.Examples = append(t.Examples, e)
		}
	}
}

func (t *Tally) addField(f store.Field) {
	if i := slices.IndexFunc(t.Fields, func(other store.Field) bool { return other.Path == f.Path }); i >= 0 {
		t.Fields[i].Disagreements += f.Disagreements
		t.Fields[i].Noise += f.Noise
	} else if len(t.Fields) < store.MaxFields {
		t.Fields = append(t.Fields, f)
	}
}

func (t *Tally) example(kind, note string, p *pair, live, candidate string) {
	t.Examples = append(t.Examples, store.Example{
		Kind: kind, Note: store.Excerpt(note), Input: store.Excerpt(p.quote.value(p.Args)), Live: store.Excerpt(live), Candidate: store.Excerpt(candidate),
	})
}

func (t *Tally) incomparable(p *pair, why string) {
	t.Incomparable++
	t.example(KindIncomparable, why, p, "", "")
}

// addNewWrite keeps a candidate that now and then writes to a new address from
// passing as one that is now and then incomparable.
func (t *Tally) addNewWrite(p *pair) {
	if w, ok := p.newWrite(); ok {
		t.DifferentWrites++
		t.example(KindWrites, "", p, p.quote.write(nil, 0), p.quote.write([]host.Write{w}, 0))
	}
}

// addUncomparedWrites shows every write of a candidate against an upstream's tool. What
// that tool did cannot be seen, so they count as different, and a person must look.
func (t *Tally) addUncomparedWrites(p *pair) {
	writes := p.candidate.Tape.Writes()
	if len(writes) > 0 {
		t.DifferentWrites++
	}
	for n := range min(len(writes), store.MaxExamples) {
		t.example(KindUncompared, fmt.Sprintf("%d of %d in its call", n+1, len(writes)), p, "", p.quote.write(writes, n))
	}
}

func (t *Tally) count(p *pair) {
	t.Calls++
	countFailure(p.live, &t.LiveErrors, &t.LiveInvalid)
	countFailure(p.candidate, &t.CandidateErrors, &t.CandidateInvalid)
	if p.live.Error == nil && p.candidate.Error == nil {
		t.Traffic.Add(gate.Traffic{
			Measured: 1, LiveFuel: p.live.Fuel, CandidateFuel: p.candidate.Fuel, LiveTime: p.live.Elapsed, CandidateTime: p.candidate.Elapsed,
		})
	}
	if len(p.fields) > 0 {
		t.addDisagreement(p)
	}
	for _, path := range p.noisy {
		t.addField(store.Field{Path: p.quote.name(path), Noise: 1})
	}
	if len(p.writes) > 0 {
		t.DifferentWrites++
		n := p.writes[0].n
		t.example(KindWrites, "", p, p.quote.write(p.writesOf(p.live), n), p.quote.write(p.writesOf(p.candidate), n))
	}
}

// countFailure takes a candidate that refuses arguments which the live version
// took to have failed that caller.
func countFailure(o tool.Outcome, errors, invalid *int) {
	switch o.Status {
	case tool.Failed, tool.InvalidArguments:
		*errors++
	case tool.InvalidResult:
		*invalid++
	}
}

func (t *Tally) addDisagreement(p *pair) {
	t.Disagreements++
	kind, note := KindDisagreement, ""
	switch {
	case p.live.Error == nil && p.candidate.Error != nil:
		kind = KindError
	case p.live.Error == nil:
		for _, path := range p.fields {
			t.addField(store.Field{Path: p.quote.name(path), Disagreements: 1})
		}
		if p.fields[0] != whole {
			note = "in " + p.quote.name(strings.Join(p.fields, ", "))
		}
		skip := slices.Concat(p.ignore, p.noisy)
		if live, candidate := empty("", decode(p.live.Value), skip), empty("", decode(p.candidate.Value), skip); candidate && !live {
			t.CandidateEmpty++
			kind = KindEmpty
		} else if live && !candidate {
			t.LiveEmpty++
		}
	}
	t.example(kind, note, p, p.quote.answer(p.live), p.quote.answer(p.candidate))
}

func (t *Tally) addScores(p *pair, live, candidate float64, err error) {
	if err != nil {
		t.Unscored++
		t.example(KindScore, "a scorer failed: "+p.quote.text(err.Error()), p, p.quote.answer(p.live), p.quote.answer(p.candidate))
		return
	}
	t.Traffic.Add(gate.Traffic{Scored: 1, LiveScore: live, CandidateScore: candidate})
	if candidate < live {
		t.example(KindScore, fmt.Sprintf("from %.3f to %.3f", live, candidate), p, p.quote.answer(p.live), p.quote.answer(p.candidate))
	}
}
