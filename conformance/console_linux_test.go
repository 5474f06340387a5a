package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// intruder is markup, a terminal escape and a bidi control, and then how a page must show it.
const (
	intruder      = "</textarea></pre><img class=intruder>\x1b[2J\u202e"
	intruderShown = `</textarea></pre><img class=intruder>\x1b[2J\u202e`
	intruderJSON  = `</textarea></pre><img class=intruder>\u001b[2J\u202e`
)

// intrudedProject has the intruder in every text that its authors can choose. Each version of
// t doubles more numbers than the last.
func intrudedProject(t *testing.T) project {
	doubler := func(upTo int) string {
		return fmt.Sprintf("// %s\nexport default ({n, text}, host) => (host.log(text), {n: n < %d ? 2 * n : 0, text: text + %[2]d})\n", intruder, upTo)
	}
	var cases strings.Builder
	for n := 1; n <= 16; n++ {
		fmt.Fprintf(&cases, `{"id": "%d<img class=intruder>", "split": %q, "tags": ["<img class=intruder>"], "input": {"n": %[1]d, "text": "%[3]s"}, "expected": {"n": %d}}`+"\n",
			n, []string{"dev", "hidden"}[n%2], intruderJSON, 2*n)
	}
	return newProject(t, map[string]string{
		"airlock.yaml": `tools:
  t: {source: t.js, description: "` + intruderJSON + `", corpus: cases.jsonl, scorers: [same.js], critics: [doubt.js], promote: {shadow: {calls: 2}}}
  risky: {source: t.js, confirm: true}`,
		"t.js": doubler(0), "better.js": doubler(100), "cases.jsonl": cases.String(),
		"same.js":  `export default ({input, output, expected}) => ({score: +(output.n == expected.n), reason: input.text})`,
		"doubt.js": `export default ({input, output}) => ({wrong: [{path: "n", reason: output.text}], corrected: {n: 2 * input.n}, confidence: 0.5})`,
	})
}

// console starts "airlock ui", and returns its link.
func (p project) console() (link string) {
	cmd := p.command("ui", "--reviewer", "ada")
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		p.Fatalf("airlock ui did not start: %v", err)
	}
	p.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	var login struct{ Link string }
	if err := json.NewDecoder(out).Decode(&login); err != nil {
		p.Fatal(err)
	}
	return login.Link
}

// client returns a function that calls any tool of a server of the project.
func (p project) client() func(tool, args string) *mcp.CallToolResult {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.Context(), &mcp.CommandTransport{Command: p.command("serve")}, nil)
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { session.Close() })
	return func(tool, args string) *mcp.CallToolResult {
		result, err := session.CallTool(p.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
		if err != nil {
			result = &mcp.CallToolResult{}
			result.SetError(err)
		}
		return result
	}
}

func (p project) wantPrinted(text string, args ...string) {
	p.Helper()
	if out, _ := p.command(args...).Output(); !strings.Contains(string(out), text) {
		p.Fatalf("%v lacks %q:\n%s", args, text, out)
	}
}

// A review is one reviewer's sitting, in one browser. Each step builds on those before it.
type review struct {
	browser
	p         project
	call      func(tool, args string) *mcp.CallToolResult
	candidate string
	callID    string
}

const intrudingArgs = `{"n": 21, "text": "` + intruderJSON + `"}`

func TestTheConsoleInABrowser(t *testing.T) {
	r := review{browser: startBrowser(t), p: intrudedProject(t)}
	r.p.run("eval", "t", "--critique")
	r.candidate, r.call = r.p.run("propose", "t", "better.js").ID, r.p.client()
	for _, args := range []string{strings.Replace(intrudingArgs, "21", "30", 1), intrudingArgs} {
		r.callID = fmt.Sprint(r.call("t", args).Meta["airlock/call_id"])
		r.call("feedback", fmt.Sprintf(`{"call_id": %q, "comment": "%s", "correction": {"n": 42}}`, r.callID, intruderJSON))
	}
	r.p.pastShadow(r.candidate)

	link := r.p.console()
	r.origin, _, _ = strings.Cut(link, "/ui/")
	r.open("/ui/queue", "Log in")
	r.follow(chromedp.Navigate(link))
	r.click("main button", "Overview", "1 candidate")

	r.readEveryPage()
	r.rateByKeyboard()
	r.scripts(false)
	r.confirm()
	r.approve()
	r.reject()
	r.rollBack()
	r.scripts(true)
	r.open("/ui/log?actor=ada", "roll_back", "approve", "reject", "answer", "confirm")
	r.wantNoViolation()
	r.click("header button", "Log in")
	r.p.wantPrinted(`"head"`, "log", "--verify")
}

func (r review) scripts(on bool) {
	if _, err := chromedp.Call(r.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on}); err != nil {
		r.t.Fatal(err)
	}
}

func (r review) readEveryPage() {
	r.open("/ui/queue", "Candidates to review", "t "+r.candidate)
	r.click(".waiting .button", "Why it needs a person", "+1.000", "Won 8", "2 calls, with 2 disagreements", "flagged 8",
		"// "+intruderShown, "same: "+intruderShown, "is wrong: "+intruderShown, intruderJSON, "2<img class=intruder>")
	r.open("/ui/versions/v1", "The first version", "hide or reorder text", "Description\n"+intruderShown)
	r.open("/ui/calls?tool=t&feedback=on", intruderJSON)
	r.click("tbody a", r.callID, intruderJSON, "Trace", intruderShown, "Correction")
	r.open("/ui/log?actor=%3Cimg+class%3Dintruder%3E%22%1B", "No entry matches")
	r.open("/ui/tools/%3Cimg%20class=intruder%3E%E2%80%AE", "Not found", `<img class=intruder>\u202e`)
}

func (r review) rateByKeyboard() {
	r.open("/ui/rate?kind=samples&tool=t")
	if evaluate[bool](r.browser, `!!document.querySelector("#draw")`) { // unless the server has drawn them
		r.click("#draw")
	}
	r.press("s", "2 of ", intruderJSON)
	r.do(key("c"), chromedp.KeyEvent("bad figs"+kb.Escape)) // in the comment, its letters rate nothing
	r.press("f", "Your answer is saved")
	r.p.wantPrinted(`"score": 0.5`, "rate", "t", "--rated")
	r.p.wantPrinted(`"comment": "bad figs"`, "rate", "t", "--rated")

	r.open("/ui/rate?kind=findings", "is wrong: "+intruderShown)
	r.do(key("e"), chromedp.KeyEvent(`{"n": `+kb.Escape))
	r.press("d", "The correction")
	r.do(key("e"), chromedp.KeyEvent(kb.End+"7}"+kb.Escape)) // what was typed is still there
	r.press("d", "Your answer is saved")
	r.p.wantPrinted(`"n": 7`, "queue", "--answered")

	r.open("/ui/rate?kind=corrections&skipped=2", "has this input with another label")
	r.press("n", "That was the last")
	r.click(".empty a", "1 of 2 waiting", intruderShown)
	r.press("y", "1 of 1 waiting")
	r.p.wantPrinted(`"cases": 17`, "eval", "t")
}

func (r review) confirm() {
	answered := make(chan *mcp.CallToolResult, 1)
	go func() { answered <- r.call("risky", intrudingArgs) }()
	eventually(r.t, "the call waited", func() bool {
		out, _ := r.p.command("queue", "risky").Output()
		return strings.Contains(string(out), `"confirm"`)
	})
	r.open("/ui/queue", "Calls to confirm", intruderJSON)
	r.click("[value=yes]", "allowed by ada")
	if result := <-answered; result.IsError {
		r.t.Errorf("the call came to %+v", result.Content[0])
	}
}

// approve first has the corpus grow under the page, by a correction that is accepted.
func (r review) approve() {
	r.open("/ui/versions/"+r.candidate, "1 change")
	r.p.wantPrinted(`"line": 18`, "corpus", "add", "t", r.callID)
	r.comment("reads well")
	r.click("#approve", "out of date", "Why it needs a person", "2 changes")
	if state := r.p.show(r.candidate).State; state != "review" {
		r.t.Fatalf("an approval of old evidence left it %s", state)
	}
	r.click("#approve")
	if evaluate[bool](r.browser, `!!document.querySelector("#approve")`) { // it was judged again
		r.click("#approve")
	}
	r.p.wantPrinted("reads well", "log")
	r.wantAnswer(`"n":42`)
}

func (r review) wantAnswer(part string) {
	r.t.Helper()
	eventually(r.t, "t answered "+part, func() bool {
		return strings.Contains(r.call("t", intrudingArgs).Content[0].(*mcp.TextContent).Text, part)
	})
}

func (r review) reject() {
	id := r.p.run("propose", "risky", "--remove").ID
	r.open("/ui/versions/"+id, "A request to remove the tool")
	r.comment("<img class=intruder> is needed")
	r.click("#reject", "risky "+id+" is rejected.", "<img class=intruder> is needed")
	r.open("/ui/tools/risky", "<img class=intruder> is needed")
}

func (r review) rollBack() {
	r.open("/ui/tools/t", r.candidate+" is live")
	r.comment("too soon")
	r.click("#rollback", "The live version of t is v1.")
	r.p.wantPrinted("too soon", "log")
	r.wantAnswer(`"n":0`)
	r.open("/ui/", "▲", "▼")
}
