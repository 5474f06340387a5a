package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// The tool to improve has ten kinds of input. Kinds 0 to 8 follow a rule each, and it
// knows the first. Kind 9 is noise, which can only be learnt by heart.
const kindsSource = `export default ({ kind, n }: { kind: number; n: number }): number => {
  // rules
  if (kind === 0) return n * 2;
  return -1;
};
`

func kindsAnswer(n int) int {
	if n%10 == 9 {
		return n * n * 7919 % 1009
	}
	return n * (n%10 + 2)
}

// kindsCorpus has 200 cases, of which the first half are dev.
func kindsCorpus(from int) string {
	var lines strings.Builder
	for n := from; n < from+200; n++ {
		fmt.Fprintf(&lines, `{"input": {"kind": %d, "n": %d}, "expected": %d, "split": %q}`+"\n",
			n%10, n, kindsAnswer(n), []string{"dev", "hidden"}[(n-from)/100])
	}
	return lines.String()
}

func kindsFiles(url string) map[string]string {
	return map[string]string{"t.ts": kindsSource, "cases.jsonl": kindsCorpus(0), "fresh.jsonl": kindsCorpus(1000), "airlock.yaml": `
models:
  scripted: {api: openai, url: "` + url + `", model: none, max_tokens: 1000, price: {input: 1, output: 5}}
tools:
  t:
    source: t.ts
    corpus: cases.jsonl
    scorers: [exact]
    promote: {approval: architectural, shadow: {calls: 0}}
`}
}

// scriptedReply is what a test's endpoint answers: text, or else an error's status.
type scriptedReply struct {
	Text      string
	Truncated bool
	Status    int
}

func replacing(old, lines string) scriptedReply {
	return scriptedReply{Text: "A scripted reply.\n\nt.ts\n```\n<<<<<<< SEARCH\n  " + old + "\n=======\n  " + lines + "\n>>>>>>> REPLACE\n```\n"}
}

// adding is a reply that puts a rule before the others.
func adding(format string, args ...any) scriptedReply {
	return replacing("// rules", "// rules\n  "+fmt.Sprintf(format, args...))
}

// mixedReply is the script of the long run. Two of every 30 replies add a true rule, and
// one learns the noise in the dev cases by heart.
func mixedReply(n int) scriptedReply {
	switch kind := n/30*2 + n%30 - 4; {
	case (n%30 == 5 || n%30 == 6) && kind <= 8:
		return adding("if (kind === %d) return n * %d;", kind, kind+2)
	case n == 135:
		var answers []int
		for n := 9; n < 100; n += 10 {
			answers = append(answers, kindsAnswer(n))
		}
		table, _ := json.Marshal(answers)
		return adding("if (kind === 9) return %s[(n - 9) / 10] ?? 0;", table)
	}
	switch n % 10 {
	case 0:
		return scriptedReply{Status: http.StatusTooManyRequests}
	case 1:
		return adding("if (kind === 0) return %d;", n+1000) // worse
	case 2:
		return scriptedReply{Status: http.StatusInternalServerError}
	case 3:
		return adding("if (kind === %d return;", n) // broken
	case 4:
		return replacing(fmt.Sprintf("if (kind === %d return;", n-1), fmt.Sprintf("if (kind === %d) return 0;", n+10)) // repaired
	case 7:
		return scriptedReply{Text: adding("return 0;").Text[:40], Truncated: true}
	case 8:
		return adding("if (n < -%d) return 0;", n) // no better
	}
	return adding("// thought %d", n) // a repeat
}

// billing is a model's endpoint that keeps its own count of tokens, and can leave a request
// unanswered. It charges that one in full.
type billing struct {
	script func(n int) scriptedReply
	holdAt int
	held   chan struct{}

	mu       sync.Mutex
	requests int
	tokens   int64
}

func (b *billing) start(t testing.TB) (url string) {
	b.held = make(chan struct{})
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	return server.URL
}

func (b *billing) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	prompt, _ := io.ReadAll(r.Body)
	b.mu.Lock()
	b.requests++
	reply, hold := b.script(b.requests), b.requests == b.holdAt
	input, output := len(prompt)/4, len(reply.Text)/4+1
	if hold {
		output = 1000
	}
	if reply.Status == 0 || hold {
		b.tokens += int64(input + output)
	}
	b.mu.Unlock()
	switch {
	case hold:
		close(b.held)
		<-r.Context().Done()
	case reply.Status != 0:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(reply.Status)
	default:
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": %q}], "usage": {"prompt_tokens": %d, "completion_tokens": %d}}`,
			reply.Text, map[bool]string{false: "stop", true: "length"}[reply.Truncated], input, output)
	}
}

func (b *billing) billed() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tokens
}

type improved struct {
	ID, Stop, Live string
	Resumed, Gain  bool
	Rounds         int
	Spent          struct{ Tokens int64 }
	Sent           []struct{ Version, State string }
	Curve          []struct {
		Rewrites []struct {
			Outcome string
			Repairs int
		}
	}
}

// killAndResume kills a run while the model holds a request, and runs the same command again.
func (p project) killAndResume(b *billing, args ...string) (run improved, exit int) {
	p.Helper()
	var said bytes.Buffer
	first, ended := p.command(args...), make(chan error, 1)
	first.Stderr = &said
	if err := first.Start(); err != nil {
		p.Fatal(err)
	}
	go func() { ended <- first.Wait() }()
	select {
	case err := <-ended:
		p.Fatalf("it ended before it could be killed: %v\n%s", err, &said)
	case <-b.held:
	}
	if err := first.Process.Kill(); err != nil {
		p.Fatal(err)
	}
	<-ended
	second := p.command(args...)
	second.Stderr = &said
	out, err := second.Output()
	p.Log(&said)
	if json.Unmarshal(out, &run) != nil || run.ID != "i1" || !run.Resumed || !strings.Contains(said.String(), "Resuming run i1") {
		p.Fatalf("%v\n%s", err, out)
	}
	return run, second.ProcessState.ExitCode()
}

func TestAHundredRoundsPromoteOnlyRealGains(t *testing.T) {
	const budget = 2_000_000
	b := &billing{script: mixedReply, holdAt: 69} // with a gain in the archive that has not been proposed
	p := newProject(t, kindsFiles(b.start(t)))
	run, exit := p.killAndResume(b, "improve", "t", "--rounds", "100", "--tokens", fmt.Sprint(budget))
	if exit != 0 || run.Stop != "rounds" || run.Rounds != 100 || len(run.Curve) != 100 || !run.Gain {
		t.Fatalf("exit %d: %+v", exit, run)
	}
	if billed := b.billed(); billed > run.Spent.Tokens || run.Spent.Tokens > budget {
		t.Errorf("the endpoint counts %d tokens, and the run %d", billed, run.Spent.Tokens)
	}
	seen := map[string]int{}
	for _, round := range run.Curve {
		for _, r := range round.Rewrites {
			seen[r.Outcome]++
			seen["repairs"] += r.Repairs
		}
	}
	if seen["kept"] != 9 || seen["repeat"] == 0 || seen["cut"]+seen["discarded"] == 0 || seen["repairs"] == 0 {
		t.Errorf("the rounds came to %v", seen)
	}

	onFreshCases := func(version string) float64 {
		p.run("rollback", "t", "--to", version)
		return p.run("eval", "t", "--corpus", filepath.Join(p.dir, "fresh.jsonl")).Score
	}
	score, turnedAway := onFreshCases("v1"), 0
	for _, sent := range run.Sent {
		if sent.State != "live" {
			turnedAway++
		} else if next := onFreshCases(sent.Version); next > score {
			score = next
		} else {
			t.Errorf("%s went live, and scores %.3f on fresh cases after %.3f", sent.Version, next, score)
		}
	}
	if score < 0.899 || turnedAway != 1 || len(run.Sent) > 5 {
		t.Errorf("it ends at %.3f after %+v: want all eight rules in four steps, and the memoriser turned away", score, run.Sent)
	}
}

func TestABudgetHoldsAcrossAKill(t *testing.T) {
	const budget = 40_000
	b := &billing{holdAt: 8, script: func(int) scriptedReply { return scriptedReply{Text: strings.Repeat("No edit. ", 400)} }}
	run, exit := newProject(t, kindsFiles(b.start(t))).killAndResume(b, "improve", "t", "--rounds", "100", "--tokens", fmt.Sprint(budget))
	if billed := b.billed(); exit != 1 || run.Stop != "tokens" || billed > run.Spent.Tokens || run.Spent.Tokens > budget || billed < budget/2 {
		t.Errorf("exit %d on %q: the endpoint counts %d tokens, and the run %d", exit, run.Stop, billed, run.Spent.Tokens)
	}
}

// BenchmarkImproveRound times rounds whose model answers at once, and whose rewrite is new,
// wins cases, runs on all 200 dev cases and is kept. Beside them runs an uncached eval of
// the same cases. Ten rounds share the start of the command, and one pass through the gate.
func BenchmarkImproveRound(b *testing.B) {
	const rounds = 10
	model := &billing{script: func(n int) scriptedReply {
		return adding("if (kind < 9 && n %% 200 < %d) return n * (kind + 2);", 20*((n-1)%rounds+1))
	}}
	files := kindsFiles(model.start(b))
	files["cases.jsonl"] = strings.ReplaceAll(files["cases.jsonl"], "hidden", "dev") + strings.ReplaceAll(files["fresh.jsonl"], "dev", "hidden")
	timed := func(dir string, into any, args ...string) time.Duration {
		cmd, start := airlock(b, append([]string{"-C", dir, "--json"}, args...)...), time.Now()
		if out, err := cmd.Output(); err != nil || json.Unmarshal(out, into) != nil {
			b.Fatalf("%v: %v\n%s", args, err, out)
		}
		return time.Since(start)
	}
	var round, eval time.Duration
	for b.Loop() {
		var evaluated reply
		var run struct{ Kept int }
		dir := folderWith(b, files)
		timed(dir, &evaluated, "eval", "t", "--split", "dev") // builds it, and fills the cache of compiled code
		eval += timed(dir, &evaluated, "eval", "t", "--split", "dev", "--no-cache")
		round += timed(dir, &run, "improve", "t", "--rounds", fmt.Sprint(rounds)) / rounds
		if evaluated.Cases != 200 || run.Kept != rounds {
			b.Fatalf("%d cases were scored, and %d rewrites kept", evaluated.Cases, run.Kept)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(round.Seconds()*1000/float64(b.N), "round-ms")
	b.ReportMetric(eval.Seconds()*1000/float64(b.N), "eval-ms")
}
