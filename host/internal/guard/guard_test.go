package guard

import (
	"encoding/json"
	"flag"
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/tool"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func texts(all ...string) (content []mcp.Content) {
	for _, text := range all {
		content = append(content, &mcp.TextContent{Text: text})
	}
	return content
}

func TestRest(t *testing.T) {
	for want, o := range map[string]tool.Outcome{
		``:             {Value: []byte(`"a\nb"`), Content: texts("a", "b")},
		`"aside"`:      {Value: []byte(`{"a":1}`), Content: texts(`{ "a": 1 }`, "aside")},
		`"boom\nmore"`: {Error: &host.Error{Message: "boom"}, Content: texts("more")},
		`"u\nbody\nv\nname\nkey\n12\nalt\nx"`: {Value: []byte(`""`), Meta: map[string]any{"key": 12}, Content: []mcp.Content{
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "u", Text: "body"}},
			&mcp.ResourceLink{URI: "v", Name: "name"},
			&mcp.ImageContent{Data: []byte("pixels"), Meta: mcp.Meta{"alt": "x"}},
		}},
	} {
		if got := string(rest(o)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHidden(t *testing.T) {
	for value, want := range map[string]string{
		`{"a":"plain"}`:          ``,
		`"text\n"`:               ``,
		`{"a":"x\n\u0073ecret"}`: `"a\nx\nsecret"`,
		`{"a":"secret","a":"x"}`: `"a\nsecret\na\nx"`,
	} {
		if got := string(hidden([]byte(value))); got != want {
			t.Errorf("%s gave %s, want %s", value, got, want)
		}
	}
}

func TestCut(t *testing.T) {
	image := &mcp.ImageContent{Data: []byte("pixels"), MIMEType: "image/png"}
	for _, tt := range []struct {
		content []mcp.Content
		want    string
	}{
		{texts("1234", "5678"), ``},
		{texts("1234", "56789"), "1234|5678\n[cut: the result has about 3 tokens, over the limit of 2]|"},
		{texts("a日本語"), "a日\n[cut: the result has about 4 tokens, over the limit of 2]|"},
		{append(texts("a"), image), "a|[cut: the result has about 15 tokens, over the limit of 2]|"},
	} {
		got := ""
		for _, item := range Cap(2).Cut(tt.content) {
			got += wording(item) + "|"
		}
		if got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}

func TestACutIsTheLongestStartThatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.Int64Range(1, 10).Draw(t, "limit")
		kept := text
		if cut := Cap(limit).Cut(texts(text)); cut != nil {
			kept = wording(cut[0])
			kept = kept[:strings.LastIndex(kept, "\n[cut")]
			if next, _ := utf8.DecodeRuneInString(text[len(kept):]); sizeOf(kept)+quarters(next) <= 4*limit {
				t.Fatalf("%q leaves room", kept)
			}
		}
		if !strings.HasPrefix(text, kept) || !utf8.ValidString(kept) || tokensIn(sizeOf(kept)) > limit {
			t.Fatalf("kept %q", kept)
		}
	})
}

func TestAFullQueueDropsAndCounts(t *testing.T) {
	q := StartQueue(rollout.Rollout{}, nil, slog.New(slog.DiscardHandler))
	q.Close()
	q.Offer(Sample{Output: make(json.RawMessage, maxQueuedBytes+1)})
	for range maxQueued + 2 {
		q.Offer(Sample{})
	}
	if q.Dropped() != 3 {
		t.Errorf("dropped %d, want 3", q.Dropped())
	}
}
