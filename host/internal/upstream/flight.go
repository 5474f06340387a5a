package upstream

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxNotices = 256
	// lingerTime is how long a server may be taken to work on a cancelled request.
	lingerTime = 30 * time.Second
)

// A flight is a request that awaits its answer.
type flight struct {
	ctx      context.Context
	token    string
	caller   *Caller
	progress func(*mcp.ProgressNotificationParams)

	// Notices are passed on apart from the connection, which a slow client must not hold up.
	notices chan func()
	passing sync.WaitGroup
}

type flightKey struct{}

func flightOf(ctx context.Context) *flight {
	f, _ := ctx.Value(flightKey{}).(*flight)
	return f
}

func (f *flight) meta(hasSession bool) mcp.Meta {
	meta := mcp.Meta{}
	if f.progress != nil {
		meta["progressToken"] = f.token
	}
	if !hasSession {
		meta[mcp.MetaKeyClientCapabilities], meta[mcp.MetaKeyLogLevel] = f.caller.abilities(), everyLevel
	}
	return meta
}

func (f *flight) session() *mcp.ServerSession {
	if f.caller == nil {
		return nil
	}
	return f.caller.Session
}

// flights are those of one link, which all clients share.
type flights struct {
	mu        sync.Mutex
	count     int
	open      []*flight
	cancelled map[*mcp.ServerSession]time.Time
}

func (fs *flights) begin(ctx context.Context) *flight {
	f := &flight{ctx: ctx, caller: callerOf(ctx)}
	f.progress, _ = ctx.Value(progressKey{}).(func(*mcp.ProgressNotificationParams))
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.count++
	f.token, fs.open = strconv.Itoa(fs.count), append(fs.open, f)
	return f
}

// end returns once the flight's notices are passed on.
func (fs *flights) end(f *flight) {
	fs.mu.Lock()
	fs.open = slices.DeleteFunc(fs.open, func(other *flight) bool { return other == f })
	if f.ctx.Err() != nil {
		if fs.forget(); fs.cancelled == nil {
			fs.cancelled = map[*mcp.ServerSession]time.Time{}
		}
		fs.cancelled[f.session()] = time.Now()
	}
	if f.notices != nil {
		close(f.notices)
	}
	fs.mu.Unlock()
	f.passing.Wait()
}

func (fs *flights) forget() {
	for session, when := range fs.cancelled {
		if time.Since(when) > lingerTime {
			delete(fs.cancelled, session)
		}
	}
}

func (fs *flights) busy() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return len(fs.open) > 0
}

// owner returns the flight to which a message that names none belongs. There is one
// only if the server is working for a single client. It is idle if it works for none.
func (fs *flights) owner() (f *flight, idle bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.forget(); len(fs.open) == 0 {
		return nil, len(fs.cancelled) == 0
	}
	f = fs.open[len(fs.open)-1]
	for session := range fs.cancelled {
		if session != f.session() {
			return nil, false
		}
	}
	if slices.ContainsFunc(fs.open, func(other *flight) bool { return other.session() != f.session() }) {
		return nil, false
	}
	return f, false
}

// notify queues a notice for the open flight that has the token, if any has.
func (fs *flights) notify(token any, notice func(*flight)) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	i := slices.IndexFunc(fs.open, func(f *flight) bool { return f.token == token })
	if i < 0 {
		return
	}
	f := fs.open[i]
	if f.notices == nil {
		f.notices = make(chan func(), maxNotices)
		f.passing.Go(func() {
			for pass := range f.notices {
				pass()
			}
		})
	}
	select {
	case f.notices <- func() { notice(f) }:
	default:
	}
}

// overhear takes progress and log messages straight from the connection, as the SDK
// may handle one only after the result that followed it. from is the flight on whose
// stream it came, if it has one.
func (l *link) overhear(req *jsonrpc.Request, from *flight) {
	switch req.Method {
	case "notifications/progress":
		var p mcp.ProgressNotificationParams
		if json.Unmarshal(req.Params, &p) == nil {
			l.flights.notify(p.ProgressToken, func(f *flight) {
				if f.progress != nil {
					f.progress(&p)
				}
			})
		}
	case "notifications/message":
		var m struct {
			Level  mcp.LoggingLevel `json:"level"`
			Logger string           `json:"logger"`
			Data   json.RawMessage  `json:"data"`
		}
		if json.Unmarshal(req.Params, &m) == nil && slices.Contains(levels, m.Level) {
			l.passLog(&mcp.LoggingMessageParams{Level: m.Level, Logger: m.Logger, Data: m.Data}, from)
		}
	}
}

var levels = []mcp.LoggingLevel{everyLevel, "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func (l *link) passLog(m *mcp.LoggingMessageParams, from *flight) {
	if m.Logger == "" {
		m.Logger = l.server.name
	}
	var idle bool
	if from == nil {
		from, idle = l.flights.owner()
	}
	switch {
	case from != nil && from.caller != nil:
		l.flights.notify(from.token, func(f *flight) { _ = f.caller.Session.Log(f.ctx, m) }) // fails only if the client has gone
	case idle:
		l.server.observer.Load().Logged(m)
	}
}
