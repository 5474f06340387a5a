package store

import (
	"os"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
)

// testdata/format1 is a store that the release with format 1 wrote: a tool was
// evaluated, and a rewrite passed the gate and was approved.
func TestFormat1OpensWhole(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/format1")))
	s := open(t, dir)
	const head = "7046059741469e9951a112a896cfa7d0eb094a23973bbb53c603346235db122c"
	if v := must(s.Verify(t.Context(), head)); !v.OK || v.Head != head {
		t.Errorf("it does not verify: %+v", v)
	}
	versions := get(s, func(tx *Tx) ([]Version, error) { return tx.Versions("digit") })
	attempts := get(s, func(tx *Tx) ([]Attempt, error) { return tx.Attempts("digit") })
	if len(versions) != 2 || versions[0].State != gate.Retired || versions[1].State != gate.Live || len(attempts) != 1 {
		t.Errorf("it has %+v and %+v", versions, attempts)
	}
	if !enqueue(s, "a question") {
		t.Error("it has no queue")
	}
}
