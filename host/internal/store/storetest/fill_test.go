package storetest

import (
	"flag"
	"slices"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

var (
	into  = flag.String("into", "", "a project's .airlock, whose live versions get the calls")
	calls = flag.Int("calls", 1_000_000, "how many calls to record")
)

// To fill a project that has had its first "airlock status":
//
//	go test ./host/internal/store/storetest -bench Fill -benchtime 1x -into PROJECT/.airlock
func BenchmarkFill(b *testing.B) {
	if *into == "" {
		b.Skip("it needs -into")
	}
	s, err := store.Open(b.Context(), *into)
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	versions, err := store.Get(b.Context(), s, func(tx *store.Tx) ([]store.Version, error) { return tx.Versions("") })
	if versions = slices.DeleteFunc(versions, func(v store.Version) bool { return v.State != gate.Live }); len(versions) == 0 {
		b.Fatal("the store has no live version: ", err)
	}
	for b.Loop() {
		if err := Fill(b.Context(), s, *calls, versions...); err != nil {
			b.Fatal(err)
		}
	}
}
