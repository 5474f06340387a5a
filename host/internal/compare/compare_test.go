package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/tape"
	"github.com/airlock/airlock/host/internal/tool"
)

func TestDifferences(t *testing.T) {
	for _, tt := range []struct{ a, b, ignore, want string }{
		{`{"a":1,"b":2}`, `{"b":2.0, "a":1}`, "", ""},
		{`9007199254740993`, `9007199254740992`, "", "$"},
		{`{"a":null}`, `{}`, "", "a"},
		{`{"a":{"b":1}}`, `{"a":[1],"c.d":1}`, "", `["c.d"] a`},
		{`{"a":[{"x":1},{"x":2,"y":1}]}`, `{"a":[{"x":3},{"x":4,"y":1}]}`, "", "a[*].x"},
		{`{"a":[1]}`, `{"a":[1,1]}`, "", "a"},
		{`{"a":{"b":1},"ab":1}`, `{"a":{"b":2},"ab":2}`, "a", "ab"},
		{`[{"id":1,"n":1}]`, `[{"n":2}]`, "[*].id", "[*].n"},
		{`not JSON`, `nor this`, "", "$"},
	} {
		if got := strings.Join(differences([]byte(tt.a), []byte(tt.b), strings.Fields(tt.ignore)), " "); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func FuzzDifferences(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"":2}]}`), []byte(`{"a":[1.0,{"\u0000":2}]}`))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		found := differences(a, b, nil)
		if !slices.Equal(found, differences(b, a, nil)) {
			t.Error("the order of the two matters")
		}
		if jsonx.Check(a) == nil && jsonx.Check(b) == nil && jsonx.Equal(a, b) != (len(found) == 0) {
			t.Errorf("found %q", found)
		}
	})
}

func TestEmpty(t *testing.T) {
	for text, want := range map[string]bool{
		`null`: true, `" "`: true, `[]`: true, `{}`: true, `{"id":7,"items":[],"count":0,"next":{"page":null}}`: true,
		`0`: false, `false`: false, `[null]`: false, `{"count":0}`: false, `{"valid":false,"errors":[]}`: false,
	} {
		if empty("", decode([]byte(text)), []string{"id"}) != want {
			t.Errorf("empty(%s) is not %v", text, want)
		}
	}
}

// replying is an upstream's tool that gives these results in turn, and then the last.
func replying(t *testing.T, results ...string) *tool.Tool {
	remote, err := tool.NewRemote(func(context.Context, []byte) (*mcp.CallToolResult, error) {
		text := results[0]
		results = results[min(1, len(results)-1):]
		if text == "down" {
			return nil, errors.New(text)
		}
		return &mcp.CallToolResult{IsError: text == "fail", Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	}, contract.Contract{}, true)
	if err != nil {
		t.Fatal(err)
	}
	return remote
}

// against compares the candidate with n calls of a live version, which count as a plugin's unless remote.
func (c *Comparer) against(t *testing.T, live *tool.Tool, n int, remote bool, opts *host.CallOptions) (sum Tally) {
	t.Helper()
	c.Again = func(ctx context.Context, _ string, r tool.Request) (tool.Outcome, error) {
		if remote {
			t.Error("the upstream was called again")
		}
		return live.Call(ctx, r.Args, &r.Options)
	}
	for range n {
		args := []byte(`{"password":"hunter22"}`)
		outcome, _ := live.Call(t.Context(), args, opts)
		tallies, err := c.Compare(t.Context(), []Call{{Args: args, Version: "v1", Remote: remote, Outcome: outcome}})
		if err != nil {
			t.Fatal(err)
		}
		sum.Add(tallies[0])
	}
	sum.Measured, sum.LiveTime, sum.CandidateTime = 0, 0, 0
	return sum
}

func TestCompare(t *testing.T) {
	for name, tt := range map[string]struct {
		live, candidate string
		remote          bool
		want            gate.Traffic
		fields, kind    string
	}{
		"a field":        {`{"a":1,"b":1}`, `{"a":2,"b":1}`, false, gate.Traffic{Calls: 2, Disagreements: 2}, "[{a 2 0}]", KindDisagreement},
		"ignored":        {`{"id":1}`, `{"id":2}`, false, gate.Traffic{Calls: 2}, "[]", ""},
		"gone empty":     {`[1]`, `[]`, false, gate.Traffic{Calls: 2, Disagreements: 2, CandidateEmpty: 2}, "[{$ 2 0}]", KindEmpty},
		"an error":       {`1`, `fail 1`, false, gate.Traffic{Calls: 2, Disagreements: 1, CandidateErrors: 1}, "[]", KindError},
		"an outage":      {`down 1`, `1`, true, gate.Traffic{Calls: 1, Incomparable: 1}, "[]", KindIncomparable},
		"noise is kept":  {`{"a":1} {"a":2}`, `{"a":3}`, false, gate.Traffic{Calls: 2}, "[{a 0 2}]", ""},
		"but not of all": {`1 2`, `3`, false, gate.Traffic{Calls: 2, Disagreements: 1}, "[{$ 1 1}]", KindDisagreement},
		"an upstream's noise": {
			`{"a":1} {"a":2}`, `{"a":3}`, true, gate.Traffic{Calls: 2, Disagreements: 1}, "[{a 1 1}]", KindDisagreement,
		},
	} {
		c := &Comparer{Tool: &config.Tool{}, Candidate: replying(t, strings.Fields(tt.candidate)...)}
		c.Tool.Promote.Shadow.Ignore = []string{"id"}
		got, kind := c.against(t, replying(t, strings.Fields(tt.live)...), 2, tt.remote, nil), ""
		if len(got.Examples) > 0 {
			kind = got.Examples[0].Kind
		}
		if got.Traffic != tt.want || fmt.Sprint(got.Fields) != tt.fields || kind != tt.kind {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnUpstreamsFieldIsNoiseOnlyWhileItKeepsChanging(t *testing.T) {
	for live, want := range map[string]int{
		`{"a":1} {"a":2}`:         9,
		`{"a":1} {"a":2} {"a":3}`: 7,
		`{"a":1} {"a":2} {"a":3} {"a":4} {"a":5} {"a":6} {"a":7}`: 1,
	} {
		c := &Comparer{Tool: &config.Tool{}, Candidate: replying(t, `{"a":0}`)}
		if got := c.against(t, replying(t, strings.Fields(live)...), 10, true, nil); got.Disagreements != want {
			t.Errorf("%s: got %d disagreements, want %d", live, got.Disagreements, want)
		}
	}
}

func TestFailingAlikeInAnOutageIsNoEvidence(t *testing.T) {
	for detail, want := range map[string]int{
		"status 503, sent 0 bytes": 1, "status 429, sent 0 bytes": 1, "connection refused": 1, "status 404, sent 0 bytes": 0,
	} {
		live := tool.Outcome{Status: tool.Failed, Error: &host.Error{Code: host.CodePluginError}}
		live.Trace, live.Tape = []host.Event{{Kind: "http", Failed: true, Detail: detail}}, new(host.Tape)
		c := &Comparer{Tool: &config.Tool{}, Candidate: replying(t, "fail")}
		got, err := c.Compare(t.Context(), []Call{{Args: []byte("{}"), Version: "v1", Outcome: live}})
		if err != nil || got[0].Incomparable != want || got[0].Calls != 1-want {
			t.Errorf("%s: got %+v, %v", detail, got, err)
		}
	}
}

func TestOnlyACalleesOutageExcusesItsCaller(t *testing.T) {
	for code, want := range map[host.Code]bool{tool.CodeUnavailable: true, host.CodePluginError: false} {
		failure := tool.Outcome{Status: tool.Failed, Error: &host.Error{Code: host.CodePluginError}}
		failure.Tape = new(host.Tape)
		asked := tape.Tape{Exchanges: []tape.Exchange{{Request: tape.Request{Kind: "tool"}, Reply: &tape.Reply{Failure: &abi.Failure{Code: string(code)}}}}}
		if err := failure.Tape.UnmarshalBinary(asked.Encode()); err != nil || InOutage(failure) != want {
			t.Errorf("%s is an outage: %v, %v", code, !want, err)
		}
	}
}

func TestABlockedCallIsComparedByWhatTheToolGave(t *testing.T) {
	guard := &host.CallOptions{Check: func([]byte) error { return &host.Error{Code: "blocked"} }}
	c := &Comparer{Tool: &config.Tool{}, Candidate: replying(t, "rude", "kind")}
	if got := c.against(t, replying(t, "rude"), 2, false, guard); got.Traffic != (gate.Traffic{Calls: 2, Disagreements: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestScores(t *testing.T) {
	c := &Comparer{Tool: &config.Tool{}, Candidate: replying(t, "0.25", "text")}
	c.Score = func(_ context.Context, _ []byte, o tool.Outcome) (score float64, err error) {
		_, err = fmt.Sscan(string(o.Value), &score)
		return score, err
	}
	want := gate.Traffic{Calls: 2, Disagreements: 2, Scored: 1, Unscored: 1, LiveScore: 1, CandidateScore: 0.25}
	if got := c.against(t, replying(t, "1"), 2, false, nil); got.Traffic != want || got.Examples[1].Note != "from 1.000 to 0.250" {
		t.Errorf("got %+v", got)
	}
}

func TestExamplesObeyTheRulesForRecording(t *testing.T) {
	for name, c := range map[string]*Comparer{
		"redacted":     {Tool: &config.Tool{}, Record: config.Record{Redact: []config.Redaction{{Key: "password"}}}},
		"not recorded": {Tool: &config.Tool{}, Record: config.Record{Off: true}},
		"private":      {Tool: &config.Tool{Private: true}},
	} {
		c.Candidate = replying(t, "it is hunter22")
		if got := c.against(t, replying(t, "hunter22"), 1, false, nil); len(got.Examples) != 1 || strings.Contains(fmt.Sprint(got), "hunter") {
			t.Errorf("%s: got %+v", name, got.Examples)
		}
	}
}
