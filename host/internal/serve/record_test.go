package serve

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/record"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/store"
)

const recordedTool = `t: {source: t.wasm, input_schema: {type: object, properties: {do: {type: string}}},
	output_schema: {type: object, required: [n]}}`

// recording serves a tool t that can also crash, and give an invalid result.
func recording(t *testing.T, settings string) *fixture {
	f := newFixture(t, recordedTool)
	f.recordWith(settings, recordedTool)
	return f.start(On("crash", Crash), On("invalid", Answer(`{}`)), Print("hello ada@example.com"), Answer(`{"n":1}`))
}

func (f *fixture) recordWith(settings, tools string) {
	f.save("airlock.yaml", "tools: {"+tools+"}\nserver: {record: "+settings+"}")
}

// callID calls t, and returns the ID in its result.
func (c *client) callID(args string) string {
	c.t.Helper()
	result := Must(c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: "t", Arguments: json.RawMessage(args)}))
	id, _ := result.Meta["airlock/call_id"].(string)
	if !record.IsID(id) {
		c.t.Fatalf("the result's _meta is %v", result.Meta)
	}
	return id
}

func (f *fixture) wantRecords(calls int, counts store.CallCounts) {
	f.t.Helper()
	pass(time.Second)
	got := Must(store.Get(f.t.Context(), f.Project.Project.Store, func(tx *store.Tx) (store.CallCounts, error) {
		return tx.CallCounts(store.CallFilter{Version: "v1"})
	}))
	if n := len(Must(f.Calls(f.t.Context(), store.CallFilter{})).Calls); n != calls || got != counts {
		f.t.Errorf("%d calls are recorded and %+v counted, want %d and %+v", n, got, calls, counts)
	}
}

func TestEveryResultIsRecordedUnderItsID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := recording(t, "true")
		c := f.connect(overStdio)
		for args, status := range map[string]string{
			`{"do":"answer"}`: "ok", `{"do":"crash"}`: "failed", `{"do":"invalid"}`: "invalid_result", `{"do":1}`: "invalid_arguments",
		} {
			id := c.callID(args)
			pass(time.Second)
			got := Must(f.Call(f.ctx, id))
			if got.Status != status || string(got.Args) != args || got.Caller != DefaultCaller || (got.Output != nil) != (status == "ok") {
				t.Errorf("%s was recorded as %+v", args, got)
			}
			if status == "ok" && (got.Tape == nil || len(got.Trace) != 1 || got.Fuel == 0 || got.Version != "v1") {
				t.Errorf("a part is missing from %+v", got)
			}
		}
		f.wantRecords(4, store.CallCounts{Calls: 3, Errors: 2})
	})
}

func TestCallsAreCountedWhenTheyAreNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := recording(t, "false")
		c := f.connect(overStdio)
		c.callID(`{"do":"crash"}`)
		if c.listing(feedbackName) != nil {
			t.Error("feedback is offered on calls that are not kept")
		}
		f.recordWith("true", `t: {source: t.wasm, record: false}`)
		c.callID(`{}`)
		f.wantRecords(0, store.CallCounts{Calls: 2, Errors: 1})
	})
}

func TestAShutdownWritesWhatIsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, recordedTool)
		f.Write("t.wasm", Answer(`{"n":1}`))
		f.server = Start(f.ctx, f.Open(), "test", f.log.Logger())
		id := f.connect(overStdio).callID(`{}`)
		f.stop()
		if _, err := f.Call(t.Context(), id); err != nil {
			t.Error(err)
		}
	})
}

func TestNothingThatIsRedactedReachesTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := recording(t, "{redact: [email, {key: pin}]}")
		c := f.connect(overStdio)
		id := c.callID(`{"pin":"secret-pin"}`)
		c.expect("feedback", `{"call_id":"`+id+`","user":"bo@example.com","comment":"ask cy@example.com","correction":{"n":2,"pin":"secret-too"}}`, `"number":1`)
		if got := Must(f.Call(f.ctx, id)); !got.Redacted || !got.Feedback[0].Redacted || got.Feedback[0].Comment != "ask "+record.Mask {
			t.Errorf("got %+v", got)
		}
		for _, name := range Must(filepath.Glob(filepath.Join(f.Dir, ".airlock", "store.db*"))) {
			if data := Must(os.ReadFile(name)); bytes.Contains(data, []byte("secret-")) || bytes.Contains(data, []byte("@example.com")) {
				t.Errorf("%s holds a secret", name)
			}
		}
	})
}

func TestTheLogQuotesACallAsItsRecordWould(t *testing.T) {
	for settings, want := range map[string]string{"{redact: [email]}": "no [redacted]", "false": "plugin_error: [redacted]"} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, recordedTool)
			f.recordWith(settings, recordedTool)
			f.start(Print("hello ada@example.com"), Fail("no ada@example.com")).connect(overStdio).expect("t", `{}`, "no ada@example.com")
			if log := f.log.String(); strings.Contains(log, "ada@") || !strings.Contains(log, want) {
				t.Errorf("with %s the log is:\n%s", settings, log)
			}
		})
	}
}
