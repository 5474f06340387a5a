package store

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
)

func TestFiltersAndExportsPickTheSameEntries(t *testing.T) {
	s := open(t, t.TempDir())
	v := add(s, "t", gate.Live, "one")
	check(update(s, func(tx *Tx) error {
		for i := 2; i <= 2*linkPage; i++ {
			check(tx.Note([]string{"t", "u"}[i%2], Act{Time: noon.Add(time.Duration(i) * time.Second), Actor: fmt.Sprint("actor", i%10), Action: "note"}))
		}
		return nil
	}))
	type span struct{ entries, first, last int64 }
	for f, want := range map[LogFilter]span{
		{}:                                  {1000, 1, 1000},
		{Tool: "u"}:                         {499, 3, 999},
		{Version: v.ID}:                     {1, 1, 1},
		{Actor: "actor3", Action: "note"}:   {100, 3, 993},
		{Tool: "u", Before: 10, Limit: 3}:   {3, 5, 9},
		{Limit: 600}:                        {600, 401, 1000},
		{Actor: "actor0", Limit: 1_000_000}: {100, 10, 1000},
		{Since: noon.Add(5 * time.Second), Until: noon.Add(8 * time.Second)}: {3, 5, 7},
	} {
		entries := get(s, func(tx *Tx) ([]Entry, error) { return tx.Entries(f) })
		var exported []Entry
		check(s.EachLink(t.Context(), f, func(l Link) error { exported = append(exported, l.Entry); return nil }))
		if got := (span{int64(len(entries)), entries[0].Seq, entries[len(entries)-1].Seq}); got != want || !reflect.DeepEqual(entries, exported) {
			t.Errorf("%+v: got %v and %d exported, want %v", f, got, len(exported), want)
		}
	}
}

func TestAnExportVerifiesByItself(t *testing.T) {
	s := open(t, t.TempDir())
	add(s, "t", gate.Live, "one")
	check(update(s, func(tx *Tx) error { return tx.exec(`UPDATE log_head SET seq = seq + 5`) })) // as a restore skips numbers
	for _, reason := range []string{"é <\"\\\n\u2028", "not \xff UTF-8", ""} {
		check(update(s, func(tx *Tx) error { return tx.Note("t", Act{Time: noon, Reason: reason}) }))
	}
	var head Hash
	check(s.EachLink(t.Context(), LogFilter{}, func(l Link) error {
		var line map[string]any
		check(json.Unmarshal(must(json.Marshal(l)), &line))
		var data []byte
		for _, key := range []string{"previous", "seq", "time", "actor", "action", "reason", "tool", "version", "from", "to", "record"} {
			data = fmt.Appendf(data, "%d:%v,", len(fmt.Sprint(line[key])), line[key])
		}
		if raw, ok := line["hashed_base64"].(string); ok {
			data = must(base64.StdEncoding.DecodeString(raw))
		}
		if line["previous"] != string(head) || line["hash"] != string(HashOf(data)) {
			t.Errorf("%v does not verify", line)
		}
		head = l.Hash
		return nil
	}))
	if head != get(s, func(tx *Tx) ([]Entry, error) { return tx.Log("") })[3].Hash {
		t.Errorf("it ends at %s", head)
	}
}
