package eval

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/tool"
)

// Cache keeps results from one run to the next. It may forget them at any time.
type Cache interface {
	Get(ctx context.Context, key string) ([]byte, bool)
	Put(ctx context.Context, key string, value []byte)
}

// withReplies gives a batch the cached replies of dev cases, if it has no others.
// Cases that may ask a model come one to a batch.
func withReplies(ctx context.Context, batch []corpus.Case) context.Context {
	if slices.ContainsFunc(batch, func(c corpus.Case) bool { return c.Split != corpus.Dev }) {
		return ctx
	}
	return model.OnDev(ctx)
}

// entry is all that the cache has of one tool on one case. One look-up for each
// scorer would cost more than most scorers do.
type entry struct {
	Call    *call             `json:"call,omitempty"`
	Answers map[string]string `json:"answers,omitempty"` // by answerKey
}

// call is a tool.Outcome, less what no report needs.
type call struct {
	Status tool.Status `json:"status"`
	Error  *host.Error `json:"error,omitempty"`
	Value  []byte      `json:"value,omitempty"` // as the tool spelt it
	host.Result
}

// memo is a job's dealings with the cache. The zero value keeps nothing.
type memo struct {
	key      string
	old, new entry
	found    bool // the cache had an entry
	worked   bool // some plugin had to be called
}

// recall looks the job up, and gives it the outcome that it had, if that still holds.
func (r *runner) recall(ctx context.Context, j *job) {
	if r.Cache == nil {
		return
	}
	about, _ := json.Marshal([]any{r.Key, r.Offline, r.ReplayOnly, j.ID, j.Recorded}) // these always encode
	j.key = keyOf(about, j.Input)
	data, ok := r.Cache.Get(ctx, j.key)
	if j.found = ok && json.Unmarshal(data, &j.old) == nil; !j.found {
		j.old = entry{}
	}
	volatile := slices.ContainsFunc(r.scorers, func(s Scorer) bool { return s.volatileOn(j.Case) })
	if c := j.old.Call; c != nil && !volatile {
		j.outcome = tool.Outcome{Status: c.Status, Error: c.Error, Value: c.Value, Result: c.Result}
	}
}

// remember keeps what may be kept of a job that has ended. After a fault that is
// nothing, since a plugin may have made an answer out of the outage.
func (r *runner) remember(ctx context.Context, j *job) {
	if j.key == "" || !j.worked || fault(ctx) != nil {
		return
	}
	o, opts := j.outcome, r.callOptions(j.Case, j.seed)
	if r.Key != "" && lasting(o.Error) && repeats(o.Trace, &opts) {
		o.Output = nil
		j.new.Call = &call{o.Status, o.Error, o.Value, o.Result}
	}
	if j.new.Call == nil && len(j.new.Answers) == 0 {
		return
	}
	if data, err := json.Marshal(j.new); err == nil {
		r.Cache.Put(ctx, j.key, data)
	}
}

// answerKey is empty for an answer that is not to be cached.
func (m *memo) answerKey(s *Scorer, request []byte) string {
	if m.key == "" || s.Key == "" || s.Volatile || s.Live {
		return ""
	}
	return keyOf([]byte(s.Key+" "+s.Export), request)
}

func (m *memo) keepAnswer(key, answer string) {
	if key == "" {
		return
	}
	if m.new.Answers == nil {
		m.new.Answers = map[string]string{}
	}
	m.new.Answers[key] = answer
}

// keyOf hashes a name, which has no NUL, and some data.
func keyOf(name, data []byte) string {
	h := sha256.New()
	h.Write(append(name, 0))
	h.Write(data)
	return base64.RawStdEncoding.EncodeToString(h.Sum(nil)[:18])
}

// lasting reports whether a call that ended so would always end so. A timeout
// may be the machine's doing, and so may a worker's crash or lack of memory.
func lasting(failure *host.Error) bool {
	return failure == nil || !slices.Contains([]host.Code{host.CodeTimeout, host.CodeTrap, host.CodeMemory, host.CodeBudget}, failure.Code)
}

// repeats reports whether a seeded call with this trace had no input but its
// request, its recordings and its models' replies.
func repeats(trace []host.Event, opts *host.CallOptions) bool {
	return !slices.ContainsFunc(trace, func(e host.Event) bool {
		if e.Denied {
			return false
		}
		switch e.Kind {
		case "step":
			return false
		case "log":
			return e.Op == "dropped" && e.Target == "operations" // which may have been anything
		case "model":
			return e.Failed
		case "http":
			return !e.Captured && !opts.Offline && !opts.ReplayOnly
		case "tool":
			return !opts.ReplayOnly
		}
		return true
	})
}
