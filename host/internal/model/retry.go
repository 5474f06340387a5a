package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause = 500 * time.Millisecond
	// maxPause is the longest Retry-After that is waited out.
	maxPause = time.Minute
)

// persist makes attempts until one is final. The usage is that of them all.
func (c *Client) persist(ctx context.Context, run *Run, r request) (last attempt, total Usage, err error) {
	defer func() {
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("%w: it had not answered when the call's time was up", ErrUnavailable)
		}
	}()
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return last, total, ctx.Err()
	}
	var pause time.Duration
	for retries := 0; ; {
		if err := c.wait(ctx, pause); err != nil {
			return last, total, err
		}
		if last, err = c.pay(ctx, run, r); err != nil {
			return last, total, err
		}
		total = total.plus(c.model.Price.of(last.took))
		switch {
		case last.adapted: // at most once for each optional parameter
			pause = 0
		case !last.retry || ctx.Err() != nil:
			return last, total, last.err
		case retries == c.model.Retries:
			return last, total, fmt.Errorf("%w (attempt %d of %[2]d)", last.err, retries+1)
		default:
			pause = min(firstPause<<retries, maxPause)
			if pause -= rand.N(pause / 4); last.told {
				pause = 0
			}
			retries++
		}
	}
}

// wait sleeps for the pause, and for as long as the endpoint has asked.
func (c *Client) wait(ctx context.Context, pause time.Duration) error {
	c.mu.Lock()
	asked := time.Until(c.notBefore)
	c.mu.Unlock()
	if deadline, ok := ctx.Deadline(); asked > maxPause || ok && asked > max(time.Until(deadline), 0) {
		return fmt.Errorf("%w: it asks for no requests in the next %v", ErrUnavailable, asked.Round(time.Second))
	}
	if pause = max(pause, asked); pause <= 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// heed notes a response's Retry-After, and reports whether it had one.
func (c *Client) heed(h http.Header) bool {
	until, err := http.ParseTime(h.Get("Retry-After"))
	for _, form := range []struct {
		header string
		unit   time.Duration
	}{{"Retry-After", time.Second}, {"Retry-After-Ms", time.Millisecond}} {
		if n, bad := strconv.ParseFloat(h.Get(form.header), 64); bad == nil && n >= 0 {
			until, err = time.Now().Add(time.Duration(min(n*float64(form.unit), float64(24*time.Hour)))), nil
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && until.After(c.notBefore) {
		c.notBefore = until
	}
	return err == nil
}
