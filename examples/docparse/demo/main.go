// Command demo takes the invoice example's prepared rewrites through the gate,
// while an MCP client keeps calling the tool. It uses Airlock as anyone would:
// through the airlock command, and over MCP. Run it with "make demo".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	binary := flag.String("airlock", "airlock", "the airlock `command`")
	example := flag.String("example", "examples/docparse", "the example's `folder`, which is copied and not changed")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *binary, *example, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary, example string, out io.Writer) error {
	invoices, err := readInvoices(example)
	if err != nil {
		return fmt.Errorf("%w: run this from the repository's root, or name the example with -example", err)
	}
	dir, err := os.MkdirTemp("", "airlock-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		return err
	}

	s := &story{airlock: airlock{binary, dir}, out: out}
	s.say("Airlock demo. The invoices are generated and the rewrites are prepared: no model")
	s.say("is involved. Every verdict and answer comes from the running program.")
	if err := s.start(ctx, invoices); err != nil {
		return err
	}
	if err := errors.Join(s.tell(ctx), s.client.stop()); err != nil {
		return err
	}
	s.say("\nThe client made %d calls on one connection, and %d failed.", s.client.calls, len(s.client.failures))
	return errors.Join(s.client.failures[:min(len(s.client.failures), 3)]...)
}
