package hypermcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/airlock/airlock/host"
)

// Funcs are the functions that hyper-mcp gives its plugins. None reaches the
// client: a log line goes to the trace, other notifications are dropped, and a
// request gets the answer that hyper-mcp gives when it cannot be met.
func Funcs() []host.Func {
	const sampling, elicitation, tokens = "Airlock has no sampling", "Airlock has no elicitation", "Airlock gives a plugin no secret: see allow.secrets"
	funcs := []host.Func{
		{Name: "notify_logging_message", Do: logMessage},
		{Name: "list_roots", Do: func(context.Context) (string, error) { return `{"roots":[]}`, nil }},
		refusal("create_message", sampling, `{"role":"assistant","content":{"type":"text","text":"`+sampling+`"},"model":"","stopReason":"error"}`),
		refusal("create_elicitation", elicitation, `{"action":"decline","content":{"error":"`+elicitation+`"}}`),
		refusal("get_access_token", tokens, `{"Error":"`+tokens+`"}`),
		refusal("get_keyring_secret", tokens, ""),
	}
	for _, name := range []string{"notify_progress", "notify_resource_updated", "notify_url_elicitation_completed"} {
		funcs = append(funcs, host.Func{Name: name, Do: func(context.Context, string) error { return nil }})
	}
	for _, name := range []string{"notify_tool_list_changed", "notify_prompt_list_changed", "notify_resource_list_changed"} {
		funcs = append(funcs, host.Func{Name: name, Do: func(context.Context) error { return nil }})
	}
	for i := range funcs {
		funcs[i].ReadOnly = true // so a dry run gets the same answers
	}
	return funcs
}

func refusal(name, why, answer string) host.Func {
	return host.Func{Name: name, Do: func(ctx context.Context, _ string) (string, error) {
		say(ctx, name, "warn", name+" was refused: "+why)
		return answer, nil
	}}
}

// levels turn MCP's log levels into Extism's. Any other is "info".
var levels = map[string]string{
	"debug": "debug", "warning": "warn", "error": "error", "critical": "error", "alert": "error", "emergency": "error",
}

func logMessage(ctx context.Context, message []byte) error {
	var entry struct {
		Level string
		Data  json.RawMessage
	}
	if decode(message, &entry) != nil {
		entry.Data = message // a bad log line is no reason to fail the call
	}
	text := string(entry.Data)
	_ = json.Unmarshal(entry.Data, &text) // anything but a string stays JSON
	say(ctx, "notify_logging_message", cmp.Or(levels[entry.Level], "info"), text)
	return nil
}

// A transcript holds the log lines of one call, by the function that made them.
// The host's own trace says only that a function was called.
type transcript struct {
	mu    sync.Mutex // a function may outlast a call that timed out
	lines map[string][]host.Event
	size  int
}

const (
	maxLine       = 1000     // characters
	maxTranscript = 64 << 10 // bytes
)

type transcriptKey struct{}

func (t *transcript) into(ctx context.Context) context.Context {
	t.lines = map[string][]host.Event{}
	return context.WithValue(ctx, transcriptKey{}, t)
}

func say(ctx context.Context, function, level, text string) {
	t, ok := ctx.Value(transcriptKey{}).(*transcript)
	if !ok {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text = fmt.Sprintf("%.*s", maxLine, text)
	if t.size += len(text); t.size <= maxTranscript {
		t.lines[function] = append(t.lines[function], host.Event{Kind: "log", Op: level, Detail: text})
	}
}

// annotate puts each line in the place of the call that made it.
func (t *transcript) annotate(trace []host.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, e := range trace {
		if lines := t.lines[e.Target]; e.Kind == "func" && len(lines) > 0 {
			trace[i], t.lines[e.Target] = lines[0], lines[1:]
		}
	}
}
