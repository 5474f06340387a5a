package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	statelessProtocol = "2026-07-28"
	statefulProtocol  = "2025-11-25"
)

var servedInput = pairOf("Invoice 1042 of 3 May, total 99.50", "Invoice 1024 of 8 May, total 95.90", 1)

// BenchmarkServeAgainstNative calls one function over loopback HTTP, as a plugin in
// airlock serve with recording on, and as plain Go on the MCP SDK. Each server is a
// process, and has a turn in each round. It reports the medians, and their ratio.
func BenchmarkServeAgainstNative(b *testing.B) {
	dir := distanceProject(b, goPlugin(b, "distance"))
	native := exec.Command(os.Args[0])
	native.Env = append(os.Environ(), nativeVariable+"=1")
	urls := []string{listening(b, native), servingProject(b, dir)}
	for _, protocol := range []struct{ name, version string }{{"stateless", statelessProtocol}, {"stateful", statefulProtocol}} {
		b.Run(protocol.name, func(b *testing.B) {
			calls := []func() error{distanceClient(b, urls[0], protocol.version), distanceClient(b, urls[1], protocol.version)}
			medians := inTurns(b, calls, func(call func() error) []time.Duration { return oneByOne(b, call, 1000) })
			reportPair(b, "native", "airlock", medians)
		})
	}
	var recorded struct{ Calls []json.RawMessage }
	if runJSON(b, &recorded, dir, "calls"); len(recorded.Calls) == 0 {
		b.Fatal("no call was recorded")
	}
}

// BenchmarkServeWithShadow measures how many calls a second a server can answer. It
// then sends half as many, in turns, to that server and to one with a candidate in
// shadow. It also reports the share of the latter's calls that the candidate was given.
func BenchmarkServeWithShadow(b *testing.B) {
	module := goPlugin(b, "distance")
	plain, shadowed := distanceProject(b, module), distanceProject(b, module)
	rewrite := filepath.Join(shadowed, "rewrite.wasm")
	writeFile(b, rewrite, string(module)+"\x00\x02\x01x") // an empty custom section makes it another module
	var candidate struct{ ID, State string }
	if runJSON(b, &candidate, shadowed, "propose", "distance", rewrite); candidate.State != "shadow" {
		b.Fatalf("the rewrite is %s", candidate.State)
	}
	shadowedCalls := func() int {
		var shown struct{ Shadow struct{ Calls int } }
		runJSON(b, &shown, shadowed, "show", candidate.ID)
		return shown.Shadow.Calls
	}
	calls := []func() error{distanceClient(b, servingProject(b, plain), statefulProtocol), distanceClient(b, servingProject(b, shadowed), statefulProtocol)}
	for deadline := time.Now().Add(2 * time.Minute); shadowedCalls() == 0; oneByOne(b, calls[1], 20) {
		if time.Now().After(deadline) {
			b.Fatal("the candidate never got a call")
		}
	}
	rate := capacity(b, calls[0]) / 2
	before, turn := shadowedCalls(), int(rate/2)
	medians := inTurns(b, calls, func(call func() error) []time.Duration { return atRate(b, call, turn, rate) })
	reportPair(b, "alone", "shadowed", medians)
	time.Sleep(2 * time.Second) // for the counts to be saved
	b.ReportMetric(rate, "calls/s")
	b.ReportMetric(100*float64(shadowedCalls()-before)/float64(b.N*turn), "%-mirrored")
}

func inTurns(b *testing.B, calls []func() error, turn func(call func() error) []time.Duration) (medians []time.Duration) {
	times := make([][]time.Duration, len(calls))
	for b.Loop() {
		for i, call := range calls {
			times[i] = append(times[i], turn(call)...)
		}
	}
	for _, each := range times {
		medians = append(medians, median(each))
	}
	return medians
}

func reportPair(b *testing.B, first, second string, medians []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(medians[0].Microseconds()), first+"-µs")
	b.ReportMetric(float64(medians[1].Microseconds()), second+"-µs")
	b.ReportMetric(float64(medians[1])/float64(medians[0]), "ratio")
}

func timeCall(b *testing.B, call func() error) time.Duration {
	start := time.Now()
	if err := call(); err != nil {
		b.Error(err)
	}
	return time.Since(start)
}

// settle keeps what a server does behind its calls out of the other's turn.
func settle() { time.Sleep(300 * time.Millisecond) }

func oneByOne(b *testing.B, call func() error, n int) (times []time.Duration) {
	defer settle()
	for range n {
		times = append(times, timeCall(b, call))
	}
	return times
}

// atRate starts each call on time, whether or not the earlier ones have been answered.
func atRate(b *testing.B, call func() error, n int, perSecond float64) []time.Duration {
	defer settle()
	var calls sync.WaitGroup
	times, start := make([]time.Duration, n), time.Now()
	for i := range times {
		time.Sleep(time.Until(start.Add(time.Duration(float64(i) / perSecond * float64(time.Second)))))
		calls.Go(func() { times[i] = timeCall(b, call) })
	}
	calls.Wait()
	return times
}

// capacity is the calls a second that clients get when none of them pauses.
func capacity(b *testing.B, call func() error) float64 {
	defer settle()
	var clients sync.WaitGroup
	var done atomic.Int64
	start := time.Now()
	for range 4 * runtime.NumCPU() {
		clients.Go(func() {
			for ; time.Since(start) < 3*time.Second; done.Add(1) {
				timeCall(b, call)
			}
		})
	}
	clients.Wait()
	return float64(done.Load()) / time.Since(start).Seconds()
}

func distanceProject(b *testing.B, module []byte) (dir string) {
	dir = b.TempDir()
	writeFile(b, filepath.Join(dir, "distance.wasm"), string(module))
	writeFile(b, filepath.Join(dir, "airlock.yaml"), `tools:
  distance:
    source: distance.wasm
    input_schema: {type: object, required: [a, b], additionalProperties: false, properties: {a: {type: string}, b: {type: string}}}
    output_schema: {type: object, required: [distance, numbers], additionalProperties: false, properties: {distance: {type: integer}, numbers: {type: integer}}}
    promote: {shadow: {window: 24h}}
`)
	return dir
}

func runJSON(b *testing.B, into any, dir string, args ...string) {
	out, err := airlock(b, append([]string{"-C", dir, "--json"}, args...)...).Output()
	if err := errors.Join(err, json.Unmarshal(out, into)); err != nil {
		b.Fatalf("%v: %v\n%s", args, err, out)
	}
}

func servingProject(b *testing.B, dir string) (url string) {
	return listening(b, airlock(b, "-C", dir, "--json", "serve", "--http", "127.0.0.1:0"))
}

// listening starts a server, which prints its URL as JSON.
func listening(b *testing.B, server *exec.Cmd) (url string) {
	out, err := server.StdoutPipe()
	if err := errors.Join(err, server.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	var announced struct{ URL string }
	if err := json.NewDecoder(out).Decode(&announced); err != nil {
		b.Fatalf("%s did not start: %v", server, err)
	}
	return announced.URL
}

// distanceClient returns a call that checks its answer, and has been warmed up.
func distanceClient(b *testing.B, url, protocol string) (call func() error) {
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil).Connect(b.Context(),
		&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: transport}}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { session.Close(); transport.CloseIdleConnections() })
	call = func() error {
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "distance", Arguments: json.RawMessage(servedInput)})
		if err == nil && result.Content[0].(*mcp.TextContent).Text != `{"distance":5,"numbers":4}` {
			err = fmt.Errorf("%s answered %+v", url, result.Content[0])
		}
		return err
	}
	oneByOne(b, call, 200)
	return call
}

// With nativeVariable set, the test binary is the native server.
const nativeVariable = "AIRLOCK_BENCHMARK_NATIVE"

func init() {
	if os.Getenv(nativeVariable) != "" {
		fmt.Fprintln(os.Stderr, serveNative())
		os.Exit(1)
	}
}

// serveNative is the server that one would write on the SDK, which also checks both schemas.
func serveNative() error {
	server := mcp.NewServer(&mcp.Implementation{Name: "native"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "distance"}, nativeDistance)
	get := func(*http.Request) *mcp.Server { return server }
	stateful, stateless := mcp.NewStreamableHTTPHandler(get, nil), mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf(`{"url": "http://%s"}`, listener.Addr())
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") == statelessProtocol {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	}))
}

type (
	distancePair struct {
		A string `json:"a"`
		B string `json:"b"`
	}
	distanceResult struct {
		Distance int `json:"distance"`
		Numbers  int `json:"numbers"`
	}
)

var distanceNumber = regexp.MustCompile(`[0-9]+`)

// nativeDistance is plugins/distance, which as a main package cannot be imported.
func nativeDistance(_ context.Context, _ *mcp.CallToolRequest, p distancePair) (*mcp.CallToolResult, distanceResult, error) {
	a, b := []rune(p.A), []rune(p.B)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return nil, distanceResult{row[len(b)], len(distanceNumber.FindAllString(p.A, -1))}, nil
}
