package shadow

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// answer is how one version ended a call.
type answer struct {
	status tool.Status
	code   host.Code // empty if it succeeded
	text   []byte    // the result as JSON, or the error
}

func answerOf(o tool.Outcome) answer {
	if o.Error == nil {
		return answer{status: o.Status, text: o.Value}
	}
	return answer{o.Status, o.Error.Code, []byte(store.Excerpt(string(o.Error.Code) + ": " + o.Error.Message))}
}

// agrees compares results by what their JSON means, and failures by their code.
func (a answer) agrees(b answer) bool {
	return a.code == b.code && (a.status != tool.OK || jsonx.Equal(a.text, b.text))
}

// count adds a failure to its counter. A candidate that refuses arguments which
// the live version took has failed that caller, so this counts as an error.
func (a answer) count(errors, invalid *int) {
	switch a.status {
	case tool.Failed, tool.InvalidArguments:
		*errors++
	case tool.InvalidResult:
		*invalid++
	}
}

// tally holds the counts that are not yet in the store.
type tally struct {
	mu      sync.Mutex
	batches map[store.Pair]rollout.Batch

	unsaved []rollout.Batch // what a failed flush left; only flush uses it
}

func (t *tally) add(pair store.Pair, args []byte, live, candidate answer) {
	agree := live.agrees(candidate)
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.batches[pair]
	b.Pair = pair
	b.Traffic.Calls++
	live.count(&b.Traffic.LiveErrors, &b.Traffic.LiveInvalid)
	candidate.count(&b.Traffic.CandidateErrors, &b.Traffic.CandidateInvalid)
	if !agree {
		b.Traffic.Disagreements++
		if len(b.Examples) < store.MaxExamples {
			b.Examples = append(b.Examples, store.Example{Input: excerpt(args), Live: excerpt(live.text), Candidate: excerpt(candidate.text)})
		}
	}
	if t.batches == nil {
		t.batches = map[store.Pair]rollout.Batch{}
	}
	t.batches[pair] = b
}

func excerpt(text []byte) string { return store.Excerpt(string(text)) }

// flush saves the counts. If it fails, the next flush saves them. It cannot be
// cancelled, since it would then not know whether they were saved.
func (t *tally) flush(r rollout.Rollout) error {
	if err := t.save(r); err != nil {
		return err
	}
	t.mu.Lock()
	t.unsaved = slices.Collect(maps.Values(t.batches))
	clear(t.batches)
	t.mu.Unlock()
	return t.save(r)
}

func (t *tally) save(r rollout.Rollout) error {
	if len(t.unsaved) == 0 {
		return nil
	}
	err := r.Record(context.Background(), t.unsaved...)
	if err == nil {
		t.unsaved = nil
	}
	return err
}
