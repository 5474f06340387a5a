package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The workload: an echo tool, and three scorers. Every fifth label is one
// character off, so that a scorer that passes everything is found out.
const (
	echoProject = "tools: {echo: {source: echo.ts, corpus: cases.jsonl, scorers: [exact, levenshtein, is_json]}}\n"
	echoTool    = "export default (args: object): object => args;\n"

	echoPromptfoo = `prompts: ["{{text}}"]
providers: [echo]
defaultTest:
  assert:
    - {type: equals, value: "{{label}}"}
    - {type: levenshtein, value: "{{label}}", threshold: 3}
    - {type: is-json}
tests: file://cases.json
`
	wrongEvery = 5
)

// echoCase is in canonical form, since promptfoo compares text.
func echoCase(n int) (input, label string) {
	input = fmt.Sprintf(`{"city":"Springfield","number":%d,"street":"Elm Street"}`, n)
	if n%wrongEvery == 0 {
		return input, strings.Replace(input, "Elm", "Elk", 1)
	}
	return input, input
}

// airlockEval returns a run of the workload, which checks that all n cases were scored.
func airlockEval(b *testing.B, n int) func() cost {
	var cases strings.Builder
	for i := range n {
		input, label := echoCase(i)
		fmt.Fprintf(&cases, `{"input":%s,"expected":%s}`+"\n", input, label)
	}
	dir := folderWith(b, map[string]string{"airlock.yaml": echoProject, "echo.ts": echoTool, "cases.jsonl": cases.String()})
	return func() cost {
		spent := measure(b, airlock(b, "-C", dir, "eval", "echo", "--no-cache", "--json"), filepath.Join(dir, "out.json"), 0)
		var got struct {
			Run     string
			Passed  int
			Cached  int
			Results []struct{ Scores []struct{ Score float64 } }
		}
		readJSON(b, filepath.Join(dir, "out.json"), &got)
		scores := 0
		for _, result := range got.Results {
			scores += len(result.Scores)
		}
		if got.Run == "" || got.Cached != 0 || scores != 3*n || got.Passed != n-n/wrongEvery {
			b.Fatalf("of %d cases airlock passed %d, with %d scores, %d cached, saved as %q", n, got.Passed, scores, got.Cached, got.Run)
		}
		return spent
	}
}

// promptfooEval is airlockEval for the peer. That runs with no network, because it
// posts an event even with its telemetry off.
func promptfooEval(b *testing.B, command string, n int) func() cost {
	var cases []any
	for i := range n {
		input, label := echoCase(i)
		cases = append(cases, map[string]any{"vars": map[string]string{"text": input, "label": label}})
	}
	data, _ := json.Marshal(cases)
	dir := folderWith(b, map[string]string{"promptfooconfig.yaml": echoPromptfoo, "cases.json": string(data)})
	return func() cost {
		cmd := exec.Command("unshare", "-rn", command, "eval", "--no-cache", "--no-table", "--no-progress-bar", "-o", "out.json")
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "PROMPTFOO_CONFIG_DIR="+b.TempDir(), "PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1")
		const someFailed = 100
		spent := measure(b, cmd, filepath.Join(dir, "log"), someFailed)
		var got struct {
			Results struct {
				Stats   struct{ Successes int }
				Results []struct {
					GradingResult struct{ ComponentResults []struct{ Score float64 } }
				}
			}
		}
		readJSON(b, filepath.Join(dir, "out.json"), &got)
		scores := 0
		for _, result := range got.Results.Results {
			scores += len(result.GradingResult.ComponentResults)
		}
		if passed := got.Results.Stats.Successes; scores != 3*n || passed != n-n/wrongEvery {
			b.Fatalf("of %d cases promptfoo passed %d, with %d scores", n, passed, scores)
		}
		return spent
	}
}

// BenchmarkAgainstPromptfoo gives both programs turns at 2,000 cases, after a run
// of each that warms the machine's caches. Each saves its results, and writes them
// as JSON. PROMPTFOO names the peer's command.
func BenchmarkAgainstPromptfoo(b *testing.B) {
	command := os.Getenv("PROMPTFOO")
	if command == "" {
		b.Skip("PROMPTFOO does not name the promptfoo command")
	}
	const cases = 2000
	own, peer := airlockEval(b, cases), promptfooEval(b, command, cases)
	own()
	peer()
	var owns, peers []cost
	for b.Loop() {
		owns, peers = append(owns, own()), append(peers, peer())
	}
	ours, theirs := typical(owns), typical(peers)
	ours.report(b, "airlock-")
	theirs.report(b, "promptfoo-")
	b.ReportMetric(float64(theirs.wall)/float64(ours.wall), "times-faster")
	b.ReportMetric(float64(ours.memory)/float64(theirs.memory), "memory-ratio")
}

// BenchmarkEvalByCases shows how time and memory grow with the corpus.
func BenchmarkEvalByCases(b *testing.B) {
	airlockEval(b, wrongEvery)() // compiles the plugins
	for _, cases := range []int{2_000, 20_000, 200_000} {
		b.Run(strconv.Itoa(cases), func(b *testing.B) {
			run := airlockEval(b, cases)
			var costs []cost
			for b.Loop() {
				costs = append(costs, run())
			}
			usual := typical(costs)
			usual.report(b, "")
			b.ReportMetric(float64(usual.wall.Microseconds())/float64(cases), "µs/case")
		})
	}
}

// cost is what a command took, with all the processes that it started.
type cost struct {
	wall, cpu time.Duration
	memory    int64 // the sum of each process's peak
}

// typical has the median times, and the most memory.
func typical(costs []cost) (c cost) {
	var walls, cpus []time.Duration
	for _, each := range costs {
		walls, cpus, c.memory = append(walls, each.wall), append(cpus, each.cpu), max(c.memory, each.memory)
	}
	c.wall, c.cpu = median(walls), median(cpus)
	return c
}

func (c cost) report(b *testing.B, prefix string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.wall.Seconds(), prefix+"s")
	b.ReportMetric(c.cpu.Seconds(), prefix+"cpu-s")
	b.ReportMetric(float64(c.memory>>20), prefix+"MiB")
}

// measure runs a command to its end, with its standard output in a file.
func measure(b *testing.B, cmd *exec.Cmd, output string, exit int) cost {
	out, err := os.Create(output)
	if err != nil {
		b.Fatal(err)
	}
	defer out.Close()
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = out, &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	peaks := map[string]int64{}
	for running := true; running; {
		notePeaks(strconv.Itoa(cmd.Process.Pid), peaks)
		select {
		case err = <-ended:
			running = false
		case <-time.After(10 * time.Millisecond):
		}
	}
	state := cmd.ProcessState
	spent := cost{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime()}
	if state.ExitCode() != exit {
		b.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	for _, peak := range peaks {
		spent.memory += peak
	}
	return spent
}

// notePeaks notes the peak memory so far of a process and of those under it.
func notePeaks(pid string, peaks map[string]int64) {
	peaks[pid] = max(peaks[pid], peakOf(pid))
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			notePeaks(child, peaks)
		}
	}
}

func folderWith(b *testing.B, files map[string]string) string {
	dir := b.TempDir()
	for name, text := range files {
		writeFile(b, filepath.Join(dir, name), text)
	}
	return dir
}

// readJSON removes the file, so that no run is checked by the output of the last.
func readJSON(b *testing.B, path string, into any) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = errors.Join(json.Unmarshal(data, into), os.Remove(path))
	}
	if err != nil {
		b.Fatal(err)
	}
}
