package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// compared is what show and replay say of a comparison.
type compared struct {
	Calls, Incomparable, Disagreements int
	DifferentWrites                    int `json:"different_writes"`
	Fields                             []struct {
		Path                 string
		Disagreements, Noise int
	}
	Examples []struct{ Kind, Note, Live, Candidate string }
	Spent    struct{ Tokens int }
}

type shown struct {
	State   string
	Reasons []struct{ Code string }
	Shadow  compared
	Canary  struct{ Live, Candidate struct{ Calls, Errors int } }
}

func (s shown) has(code string) bool { return strings.Contains(fmt.Sprint(s.Reasons), "{"+code+"}") }

func (p project) decode(into any, args ...string) {
	p.Helper()
	if out, err := p.command(args...).Output(); json.Unmarshal(out, into) != nil {
		p.Fatalf("%v: %v\n%s", args, err, out)
	}
}

func (p project) show(id string) (s shown) {
	p.Helper()
	p.decode(&s, "show", id)
	return s
}

// pastShadow returns a version once it has left shadow.
func (p project) pastShadow(id string) (s shown) {
	p.Helper()
	eventually(p.T, id+" left shadow", func() bool { s = p.show(id); return s.State != "shadow" })
	return s
}

// numbering starts a server that numbers its requests, and answers each with its number.
func numbering(t *testing.T, answer string) (address string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, strings.ReplaceAll(answer, "NUMBER", fmt.Sprint(requests.Add(1))))
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), requests
}

const ordering = `export default async ({item}, host) => {
  const seen = (host.state.get("seen") ?? 0) + 1
  host.state.set("seen", seen)
  const before = host.files.readText("/out/log").length
  host.files.append("/out/log", item + "\n")
  const reply = await fetch("http://ADDRESS/orders", {method: "POST", body: JSON.stringify({item, nonce: Math.random()})})
  /* MORE */
  return {order: await reply.json(), seen, before, year: new Date().getFullYear(), trace: Math.random()}
}`

func TestShadowHasNoSideEffects(t *testing.T) {
	address, requests := numbering(t, "NUMBER")
	source := strings.ReplaceAll(ordering, "ADDRESS", address)
	p := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(`tools: {t: {source: live.js, promote: {shadow: {calls: 5}},
		  allow: {http: [%q], state: true, write: {/out: out}}}}`, address),
		"out/log": "", "live.js": source, "same.js": source + "\n// a rewrite",
		"body.js":  strings.Replace(source, "{item, nonce", `{item: "pears", nonce`, 1),
		"extra.js": strings.Replace(source, "/* MORE */", `await fetch("http://`+address+`/refunds", {method: "POST"})`, 1),
	})
	same, body, extra := p.run("propose", "t", "same.js").ID, p.run("propose", "t", "body.js").ID, p.run("propose", "t", "extra.js").ID
	call, _ := p.serve()
	for n := 1; n <= 5; n++ {
		if got, want := call(`{"item":"figs"}`), fmt.Sprintf(`{"order":%d,"seen":%[1]d,"before":%d,`, n, 5*(n-1)); !strings.HasPrefix(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}

	if s := p.pastShadow(same); !s.has("shadow_passed") || s.Shadow.Calls != 5 || fmt.Sprint(s.Shadow.Fields) != "[{trace 0 5}]" {
		t.Errorf("the same source came to %+v", s)
	}
	if s := p.pastShadow(body); !s.has("shadow_writes") || s.Shadow.Disagreements != 0 || !strings.Contains(s.Shadow.Examples[0].Candidate, "pears") {
		t.Errorf("another body came to %+v", s)
	}
	if s := p.pastShadow(extra); !s.has("shadow_incomparable") || !s.has("shadow_writes") || s.Shadow.Calls != 0 {
		t.Errorf("one more request came to %+v", s)
	}
	var replayed compared
	eventually(t, "the calls were recorded", func() bool { p.decode(&replayed, "replay", body); return replayed.Calls == 5 })
	if replayed.DifferentWrites != 5 || replayed.Disagreements != 0 {
		t.Errorf("the replay came to %+v", replayed)
	}

	log, _ := os.ReadFile(filepath.Join(p.dir, "out", "log"))
	if n := requests.Load(); n != 5 || string(log) != strings.Repeat("figs\n", 5) {
		t.Errorf("5 live calls made %d requests, and wrote %q", n, log)
	}
	if got := call(`{"item":"figs"}`); !strings.Contains(got, `"seen":6,`) {
		t.Errorf("the state has been changed: %s", got)
	}
}

func TestTheShadowBudgetOutlastsARestart(t *testing.T) {
	address, requests := numbering(t, `{"choices": [{"finish_reason": "stop", "message": {"content": "scripted"}}],
	  "usage": {"prompt_tokens": 10, "completion_tokens": 390}}`)
	p := newProject(t, map[string]string{
		"airlock.yaml": `{models: {m: {api: openai, url: "http://` + address + `", model: any, max_tokens: 400}},
		  tools: {t: {source: live.js, allow: {models: [m]}, promote: {shadow: {calls: 4, budget: {tokens: 1500}}}}}}`,
		"live.js": `export default () => "scripted"`, "new.js": `export default (_, host) => host.complete("hello")`,
	})
	id := p.run("propose", "t", "new.js").ID
	for _, seen := range []int{2, 4} {
		t.Run("a server", func(t *testing.T) {
			call, _ := project{t, p.dir}.serve()
			call("{}")
			call("{}")
			eventually(t, "the calls were mirrored", func() bool { s := p.show(id).Shadow; return s.Calls+s.Incomparable == seen })
		})
	}
	p.decode(new(any), "status")
	if s := p.show(id); s.State != "review" || !s.has("shadow_incomparable") || s.Shadow.Calls != 2 || s.Shadow.Spent.Tokens != 800 || requests.Load() != 2 {
		t.Errorf("after %d requests it is %+v", requests.Load(), s)
	}
}

func TestARunawayCandidateFailsNoLiveCall(t *testing.T) {
	p := newProject(t, map[string]string{
		"airlock.yaml": "tools: {t: {source: old.wasm, limits: {timeout: 3s, memory: 64MiB}}}", "old.wasm": answering(t, "old"),
		"spin.wasm": string(plugin(t, "", `(func (export "invoke") (loop (br 0)))`)),
		"grow.wasm": string(plugin(t, "", `(func (export "invoke") (local $page i32) (loop
		  (local.set $page (memory.grow (i32.const 16)))
		  (memory.fill (i32.mul (local.get $page) (i32.const 65536)) (i32.const 1) (i32.const 1048576)) (br 0)))`)),
	})
	candidates := map[string]string{p.run("propose", "t", "spin.wasm").ID: "timeout", p.run("propose", "t", "grow.wasm").ID: "memory"}
	call, _ := p.serve()
	for id, code := range candidates {
		eventually(t, id+" was rejected", func() bool {
			for range 10 {
				if got := call("{}"); got != "old" {
					t.Fatalf("a live call gave %q", got)
				}
			}
			return p.show(id).State == "rejected"
		})
		if s := p.show(id); !s.has("shadow_errors") || !strings.HasPrefix(s.Shadow.Examples[0].Candidate, code) {
			t.Errorf("%s came to %+v", id, s)
		}
	}
}

func TestACanaryHasRealEffects(t *testing.T) {
	address, requests := numbering(t, "NUMBER")
	posting := `export default async () => (await fetch("http://` + address + `", {method: "POST"}), "%s")`
	p := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(`tools: {t: {source: old.js, allow: {http: [%q]},
		  promote: {shadow: {calls: 0}, canary: {share: 0.5, calls: 5}}}}`, address),
		"old.js": fmt.Sprintf(posting, "old"), "new.js": fmt.Sprintf(posting, "new"),
	})
	id := p.run("propose", "t", "new.js").ID
	if got := p.run("approve", id); got.State != "canary" {
		t.Fatalf("approving: %+v", got)
	}
	call, _ := p.serve()
	answers := map[string]int32{}
	eventually(t, "both had their calls", func() bool { answers[call("{}")]++; return min(answers["old"], answers["new"]) > 0 })
	eventually(t, "it went live", func() bool { answers[call("{}")]++; return p.show(id).State == "live" })
	if s := p.show(id); !s.has("canary_passed") || len(answers) != 2 || requests.Load() != answers["old"]+answers["new"] {
		t.Errorf("%v made %d requests, and it is %+v", answers, requests.Load(), s)
	}
}
