package store

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"testing"
)

// With this set, the test binary plays a server that has the lease until its input ends.
func init() {
	if dir := os.Getenv("STORE_TEST_LEASE"); dir != "" {
		release := must(must(Open(context.Background(), dir)).Lease())
		fmt.Println(release != nil)
		must(io.ReadAll(os.Stdin))
		release()
		os.Exit(0)
	}
}

func TestTheLeasePassesOnWhenItsHolderIsKilled(t *testing.T) {
	dir := t.TempDir()
	s, holder := open(t, dir), process(t, "STORE_TEST_LEASE="+dir)
	defer must(holder.StdinPipe()).Close()
	said := bufio.NewReader(must(holder.StdoutPipe()))
	check(holder.Start())
	if must(said.ReadString('\n')) != "true\n" || must(s.Lease()) != nil {
		t.Fatal("the first process does not have the lease alone")
	}
	check(holder.Process.Kill())
	must(holder.Process.Wait())

	release := must(s.Lease())
	if release == nil || must(open(t, dir).Lease()) != nil {
		t.Fatal("the second process does not have the lease alone")
	}
	release()
	must(s.Lease())()
}
