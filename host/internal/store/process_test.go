package store

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
)

const rounds = 5

// TestMain lets the test binary play another process that uses the same store.
func TestMain(m *testing.M) {
	dir := os.Getenv("STORE_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	must(io.ReadAll(os.Stdin)) // start together
	s := must(Open(context.Background(), dir))
	check(update(s, func(tx *Tx) error {
		if len(must(tx.Versions("t"))) > 0 {
			return nil
		}
		return tx.Add(&Version{Tool: "t", State: gate.Live}, by("adopt"))
	}))
	for i := 0; i < rounds || os.Getenv("STORE_TEST_ENDLESS") != ""; i++ {
		fmt.Println(shipOne(s))
	}
}

func shipOne(s *Store) (id string) {
	v := add(s, "t", gate.Evaluating, "the same blob from every process")
	defer must(s.Lock(context.Background(), "t"))()
	var attempt Attempt
	check(update(s, func(tx *Tx) (err error) {
		attempt, err = tx.Begin(v, "basis", "", by("attempt"))
		return err
	}))
	check(update(s, func(tx *Tx) error {
		check(tx.Finish(attempt, false, by("attempt")))
		check(tx.AddTraffic(Pair{"v1", "v1"}, noon, gate.Traffic{Calls: 1}, []Example{{}}))
		return promote(tx, v)
	}))
	return v.ID
}

func process(t *testing.T, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd
}

func TestProcessesShareANewStore(t *testing.T) {
	const processes = 6
	dir := t.TempDir()
	var running []*exec.Cmd
	var starts []io.Closer
	for range processes {
		cmd := process(t, "STORE_TEST_DIR="+dir)
		running, starts = append(running, cmd), append(starts, must(cmd.StdinPipe()))
		check(cmd.Start())
	}
	for _, start := range starts {
		start.Close()
	}
	for _, cmd := range running {
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
	}

	s := open(t, dir)
	wantVerified(t, s)
	check(s.View(t.Context(), func(tx *Tx) error {
		const want = processes * rounds
		got := [3]int{len(must(tx.InState("t", gate.Retired))), must(tx.Ledger("t")).Fails, must(tx.Traffic(Pair{"v1", "v1"}, noon)).Calls}
		if got != [3]int{want, want, want} {
			t.Errorf("retired versions, ledger fails and calls are %v, want %d each", got, want)
		}
		return nil
	}))
}

func TestAKilledProcessLosesNothingItAcknowledged(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	for acknowledged := 1; acknowledged <= 5; acknowledged++ {
		revision := must(s.Revision(t.Context()))
		cmd := process(t, "STORE_TEST_DIR="+dir, "STORE_TEST_ENDLESS=1")
		lines := bufio.NewScanner(must(cmd.StdoutPipe()))
		check(cmd.Start())
		for range acknowledged {
			lines.Scan()
		}
		check(cmd.Process.Kill())
		wantError(t, cmd.Wait(), "")

		if v := get(s, func(tx *Tx) (Version, error) { return tx.Version(lines.Text()) }); v.Previous == "" {
			t.Errorf("the promotion of %s was lost", v.ID)
		}
		if must(s.Revision(t.Context())) <= revision {
			t.Error("the revision does not show the other process's changes")
		}
		wantVerified(t, s)
		shipOne(s) // the dead process holds no lock
	}
}
