package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/record"
	"github.com/airlock/airlock/host/internal/rollout"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
)

// withInner has a tool t that calls a tool with these keys, which may write.
func withInner(t *testing.T, keys string) *fixture {
	f := newFixture(t, `t: {source: t.wasm, allow: {tools: [inner]}}, inner: {source: inner.wasm, `+keys+`}`)
	f.watPlugin("t.wasm", callInner+answerTrue)
	f.Write("inner.wasm", Answer(`"its-reply"`))
	return f
}

func TestACallersRecordKeepsNothingOfAToolThatIsNotRecorded(t *testing.T) {
	for _, recorded := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			f := withInner(t, fmt.Sprint("allow: {state: true}, record: ", recorded)).start()
			f.watPlugin("quiet.wasm", answerTrue)
			candidate := Must(f.Propose(f.ctx, "t", rollout.ProposeOptions{Source: filepath.Join(f.Dir, "quiet.wasm")})).ID
			pass(time.Second)
			id := f.connect(overStdio).callID(`{"a":1}`)
			pass(time.Second)

			call, example := Must(f.Call(f.ctx, id)), Must(f.Show(f.ctx, candidate)).Shadow.Examples[0]
			if (call.Trace[0].Detail != record.Mask) != recorded || (call.Writes[0].Body != "") != recorded || (example.Live != "tool call inner") != recorded {
				t.Errorf("with record: %v, the call is %+v, and shadow kept %+v", recorded, call, example)
			}
			var disk []byte
			for _, name := range Must(filepath.Glob(filepath.Join(f.Dir, ".airlock", "store.db*"))) {
				disk = append(disk, Must(os.ReadFile(name))...)
			}
			if strings.Contains(string(disk), "its-reply") != recorded {
				t.Errorf("the reply is on the disk: %v", !recorded)
			}
			if d := Must(f.Replay(f.ctx, call.Version, rollout.ReplayOptions{})); (d.Calls == 1) != recorded || d.DifferentWrites > 0 {
				t.Errorf("with record: %v, a replay gives %+v", recorded, d)
			}
		})
	}
}

func TestADryRunMarksACallThatWritesAsCaptured(t *testing.T) {
	for keys, writes := range map[string]bool{"allow: {state: true}": true, "read_only: true": false} {
		f := withInner(t, keys)
		entry := Must(f.Project.Project.Current("t"))
		loaded := Must(f.Project.Project.LoadVersion(f.ctx, entry, Must(f.Lineup(f.ctx, entry)).Live))
		Must(f.Lineup(f.ctx, Must(f.Project.Project.Current("inner"))))
		for _, dry := range []bool{true, false} {
			if e := Must(loaded.Call(f.ctx, nil, &host.CallOptions{DryRun: dry})).Trace[0]; e.Captured != (dry && writes) {
				t.Errorf("with %s, in a dry run %v: got %+v", keys, dry, e)
			}
		}
		Check(loaded.Close())
	}
}
