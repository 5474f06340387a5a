package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/store"
)

const noTilde = `{use: tilde.wasm, negate: true}`

// guarded makes a project whose tool t has these keys.
func guarded(t *testing.T, keys string) *fixture {
	f := withYAML(t, `tools: {t: {source: t.wasm, %s}}`, keys)
	f.watPlugin("tilde.wasm", findTilde)
	return f
}

func (c *client) expectNoTilde(args string, parts ...string) {
	c.t.Helper()
	if whole := c.expect("t", args, parts...); strings.Contains(whole, "~") {
		c.t.Errorf("the client got what was blocked: %s", whole)
	}
}

func (f *fixture) flagsOfCalls() (flags []string) {
	pass(time.Second)
	for _, c := range Must(store.Get(f.ctx, f.Project.Project.Store, func(tx *store.Tx) ([]store.Call, error) { return tx.Calls(store.CallFilter{}) })) {
		flags = append(flags, c.Flags...)
	}
	return flags
}

func TestARefusedResultCommitsNoState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := guarded(t, `allow: {state: true}, limits: {output_tokens: 5}, guards: [`+noTilde+`]`)
		f.watPlugin("t.wasm", markOnce+echoInput)
		c := f.start().connect(overStdio)
		c.expectNoTilde(`{"a":"~"}`, `blocked: the guard \"tilde\" blocked the result`, `"isError":true`)
		c.expect("t", `{"a":"far too long for the cap"}`, `output: the result has about 8 tokens, over the limit of 5`)
		c.expect("t", `{"a":1}`, `"structuredContent":{"a":1}`)
		c.expect("t", `{"a":1}`, `trap`)
	})
}

func TestWhatAGuardDoes(t *testing.T) {
	for name, tt := range map[string]struct {
		guard string
		tool  Step
		want  string
	}{
		"an error keeps its code":   {noTilde, Fail("~"), `plugin_error: the tool failed, and its message is withheld`},
		"a clean error passes":      {noTilde, Fail("no"), `plugin_error: no`},
		"an empty result passes":    {noTilde, Answer(`{}`), `"structuredContent":{}`},
		"a shape is not for errors": {`{use: tilde.wasm, covers: result}`, Fail("no"), `plugin_error: no`},
		"an escape hides nothing":   {noTilde, Answer(`{"a":"\u007e"}`), `blocked the result`},
		"min_score decides":         {`{use: half.wasm, export: invoke, min_score: 0.5}`, Answer("ok"), `"text":"ok"`},
		"without it 1 passes":       {`{use: half.wasm, export: invoke}`, Answer("ok"), `\"half\" blocked the result`},
		"a crash blocks":            {`{use: crash.wasm, export: invoke, action: flag}`, Answer("~"), `\"crash\" failed, and so blocked`},
		"a timeout blocks":          {`{use: slow.wasm, export: invoke, dry_run: false, limits: {timeout: 1s}}`, Answer("~"), `\"slow\" failed, and so blocked`},
		"one that is missing too":   {`missing.wasm`, Answer("~"), `blocked: the tool's guards are not loaded`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := guarded(t, `guards: [`+tt.guard+`]`)
				f.Write("half.wasm", Answer(`{"score":0.5,"reason":"it has ~"}`))
				f.Write("crash.wasm", Crash)
				f.Write("slow.wasm", Sleep(time.Minute), Answer("true"))
				f.start(tt.tool).connect(overStdio).expectNoTilde(`{}`, tt.want)
			})
		})
	}
}

func TestAFlagsReasonStaysOnTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := guarded(t, `guards: [{use: picky.wasm, export: invoke, action: flag}]`)
		f.Write("picky.wasm", Answer(`{"score":0,"reason":"it has ~"}`))
		f.start(Answer("fine")).connect(overStdio).expectNoTilde(`{}`, `"text":"fine"`, `"airlock/flags":["guard picky"]`)
		if got := f.flagsOfCalls(); !slices.Equal(got, []string{"guard picky: it has ~"}) {
			t.Errorf("the record has %q", got)
		}
		f.log.Want(t, `reason="it has ~"`)
	})
}

func TestGuardsFollowTheConfig(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := guarded(t, ``)
		c := f.start(Answer("~")).connect(overStdio)
		c.want("t", "~")
		f.saveYAML(`tools: {t: {source: t.wasm, guards: [{use: late.wasm, negate: true}]}}`)
		pass(time.Second)
		c.expectNoTilde(`{}`, "not loaded")
		f.watPlugin("late.wasm", findTilde)
		pass(5 * time.Second)
		c.expectNoTilde(`{}`, `\"late\" blocked`)
	})
}

func TestTextIsCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := guarded(t, `limits: {output_tokens: 2}`).start(Answer("naïve text")).connect(overStdio)
		c.expect("t", `{}`, `"text":"naïve\n[cut: the result has about 4 tokens, over the limit of 2]"`, `"airlock/cut":true`)
	})
}

func TestInlineCorrections(t *testing.T) {
	const original = `"structuredContent":{"n":"x"}`
	for finding, want := range map[string][]string{
		`"confidence":0.9,"corrected":{"n":"y"}`: {`"structuredContent":{"n":"y"}`, `"airlock/corrected":{"confidence":0.9,"critic":"c"}`},
		`"confidence":0.8,"corrected":{"n":"y"}`: {original},
		`"confidence":1,"corrected":{"m":"y"}`:   {original},
		`"confidence":1,"corrected":{"n":"~"}`:   {original},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := guarded(t, `output_schema: {type: object, required: [n]}, guards: [`+noTilde+`],
				critics: [{use: c.wasm, export: invoke}], critique: {inline: true, correct: 0.9}`)
			f.Write("c.wasm", Answer(`{"missing":["m"],`+finding+`}`))
			f.start(Answer(`{"n":"x"}`)).connect(overStdio).expectNoTilde(`{}`, append(want, `"airlock/flags":["critic c"]`)...)
		})
	}
}

func TestCriticsBehindTheCall(t *testing.T) {
	for _, tt := range []struct {
		keys         string
		flags, items int
	}{
		{`critique: {sample: 1}`, 3, 3},
		{`critique: {sample: 1, budget: {calls: 1}}`, 1, 1},
		{`critique: {sample: 1}, record: false`, 0, 0},
		{``, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := withYAML(t, `{server: {record: {redact: [{key: pin}]}}, tools: {t: {source: t.wasm, critics: [{use: c.wasm, export: invoke}], %s}}}`, tt.keys)
			f.Write("c.wasm", Answer(`{"confidence":0.1,"wrong":[{"path":"a","reason":"not hunter22"}],"corrected":{"pin":"hunter23"}}`))
			c := f.start(Answer("ok")).connect(overStdio)
			synctest.Wait()
			for i := range 3 {
				c.expect("t", fmt.Sprintf(`{"pin":"hunter22","i":%d}`, i), `"text":"ok"`)
			}
			flags, items := f.flagsOfCalls(), Must(f.Queue(f.ctx, "", false)).Items
			if len(flags) != tt.flags || len(items) != tt.items {
				t.Errorf("%s: the flags are %q, and %d items wait", tt.keys, flags, len(items))
			}
			kept := fmt.Sprint(flags, f.log.String())
			for _, item := range items {
				kept += fmt.Sprintf("%s %s %s", item.Input, item.Finding.Wrong, item.Finding.Corrected)
			}
			if strings.Contains(kept, "hunter2") {
				t.Errorf("%s: not redacted: %s", tt.keys, kept)
			}
		})
	}
}

func TestGuardsAndBudgetsCoverUpstreams(t *testing.T) {
	peer := mcp.NewServer(&mcp.Implementation{Name: "peer"}, nil)
	for _, name := range []string{"t", "passed"} {
		peer.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result := new(mcp.CallToolResult)
			return result, json.Unmarshal(bytes.ReplaceAll(req.Params.Arguments, []byte("TILDE"), []byte("~")), result)
		})
	}
	endpoint := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return peer }, nil))
	t.Cleanup(endpoint.Close)
	f := withYAML(t, `mcpServers: {peer: {url: %q}}
tools: {t: {upstream: peer, guards: [%s]}}
server: {budgets: {tools: {"p*": {calls: 0}}}}`, endpoint.URL, noTilde)
	f.watPlugin("tilde.wasm", findTilde)
	c := f.start().connect(overStdio)
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"fine"}]}`:                              `"text":"fine"`,
		`{"content":[{"type":"text","text":"TILDE"}]}`:                             `blocked the result`,
		`{"content":[{"type":"text","text":"TILDE"}],"structuredContent":{"a":1}}`: `blocked the result`,
		`{"content":[{"type":"text","text":"fine"}],"_meta":{"a":"TILDE"}}`:        `blocked the result`,
		`{"content":[{"type":"text","text":"TILDE"}],"isError":true}`:              `its message is withheld`,
	} {
		c.expectNoTilde(result, want)
	}
	c.expect("passed", `{}`, `budget: tool passed (as p*) may use 0 calls`)
}

func TestAnEditedGuardIsLoadedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := guarded(t, `guards: [{use: g.wasm, export: invoke}]`)
		f.Write("g.wasm", Answer("true"))
		c := f.start(Answer("ok")).connect(overStdio)
		pass(aSave)
		c.want("t", "ok")
		f.Write("g.wasm", Answer("false"))
		pass(aSave)
		c.expect("t", `{}`, `blocked the result`)
	})
}
