package serve

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/model/modeltest"
)

func TestAChangedModelNeedsNoRestart(t *testing.T) {
	const tools = `tools:
  t: {source: t.wasm, allow: {tools: [inner]}, guards: [{use: g.wasm, allow: {models: [m]}}]}
  inner: {source: inner.wasm, allow: {models: [m]}}`
	f, old := withModel(t, tools)
	f.watPlugin("t.wasm", callInner+echoInput)
	f.watPlugin("inner.wasm", askModel+echoInput)
	f.watPlugin("g.wasm", askModel+answerTrue)
	c := f.start().connect(overStdio)
	c.expect("t", `{"a":1}`, `"structuredContent":{"a":1}`)

	moved := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "scripted"} })
	f.saveYAML("models: {m: {api: openai, url: %q, model: m, max_tokens: 50, price: {input: 1, output: 1}}}\n%s", moved.URL, tools)
	soon(t, "the tool, the callee and the guard all ask the new server", func() bool {
		before, fresh := len(old.Requests()), len(moved.Requests())
		c.expect("t", `{"a":1}`, `"structuredContent":{"a":1}`)
		c.expect("inner", `{"a":1}`, `"structuredContent":{"a":1}`)
		return len(old.Requests()) == before && len(moved.Requests()) == fresh+3
	})
	if strings.Contains(f.log.String(), "restart") {
		t.Errorf("the log is:\n%s", &f.log)
	}
}
