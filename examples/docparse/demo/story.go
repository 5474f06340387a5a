package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"
)

const (
	// sampleID is an invoice that only the better rewrite can read.
	sampleID = "french-02"
	// patience bounds each wait for the server.
	patience = time.Minute
)

// story acts out the demo, and says what happens.
type story struct {
	airlock airlock
	client  *client
	sample  invoice
	out     io.Writer
}

func (s *story) start(ctx context.Context, invoices []invoice) (err error) {
	i := slices.IndexFunc(invoices, func(inv invoice) bool { return inv.ID == sampleID })
	if i < 0 {
		return fmt.Errorf("the corpus has no case %s", sampleID)
	}
	s.sample = invoices[i]

	// First use builds the tool. The server would too, but here a failure is plain.
	s.say("\n$ airlock eval %s", toolName)
	var report struct {
		Score float64
		Cases int
	}
	if err := s.airlock.ask(ctx, &report, "eval", toolName); err != nil {
		return err
	}
	s.say("  The live version scores %.3f on %d invoices.", report.Score, report.Cases)

	s.say("\n$ airlock serve")
	if s.client, err = connect(ctx, s.airlock, invoices); err != nil {
		return err
	}
	s.say("  An MCP client connects, and calls the tool from here to the end.")
	return nil
}

func (s *story) tell(ctx context.Context) error {
	id, err := s.proposeAll(ctx)
	if err != nil {
		return err
	}
	if err := s.awaitReview(ctx, id); err != nil {
		return err
	}
	before := s.showSample(ctx)
	promoted, err := s.swap(ctx, "approve", id)
	if err != nil {
		return err
	}
	restored, err := s.swap(ctx, "rollback", toolName)
	switch {
	case err != nil:
		return err
	case reflect.DeepEqual(promoted, before):
		return errors.New("the promotion did not change the answer")
	case !reflect.DeepEqual(restored, before):
		return errors.New("the rollback did not restore the answer")
	}
	return s.verifyLog(ctx)
}

func (s *story) awaitReview(ctx context.Context, id string) error {
	s.say("\nThe server mirrors the client's calls to %s.\n\n$ airlock status", id)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		v, err := s.airlock.standing(ctx, id)
		if err != nil {
			return err
		}
		if v.State != "shadow" {
			v.Reasons = slices.DeleteFunc(v.Reasons, func(r reason) bool { return r.Code == "better" || r.Code == "hidden_passed" }) // told above
			s.show(v)
			return v.check("review", "shadow_passed")
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// swap runs a command that changes the live version, and returns the client's
// next answer for the sample.
func (s *story) swap(ctx context.Context, args ...string) (map[string]any, error) {
	s.say("\n$ airlock %s", strings.Join(args, " "))
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var v verdict
	if err := s.airlock.ask(ctx, &v, args...); err != nil {
		return nil, err
	}
	ended := time.Now()
	if err := v.check("live"); err != nil {
		return nil, err
	}
	if err := s.client.awaitChange(ctx); err != nil {
		return nil, err
	}
	s.say("  %s is live. The client heard tools/list_changed %d ms later.", v.ID, time.Since(ended).Milliseconds())
	return s.showSample(ctx), nil
}

func (s *story) verifyLog(ctx context.Context) error {
	s.say("\n$ airlock log --verify")
	var log struct {
		OK       bool
		Entries  int
		Problems []string
	}
	if err := s.airlock.ask(ctx, &log, "log", "--verify"); err != nil {
		return err
	}
	if !log.OK {
		return fmt.Errorf("the log does not verify: %q", log.Problems)
	}
	s.say("  The hash chain holds over all %d entries.", log.Entries)
	return nil
}
