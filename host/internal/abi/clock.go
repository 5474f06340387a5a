package abi

import (
	"cmp"
	crand "crypto/rand"
	"math/rand/v2"
	"time"
)

// Instant is a reading of the wall clock, in nanoseconds since 1970.
type Instant int64

// Now reads the real clock.
func Now() Instant { return Instant(time.Now().UnixNano()) }

// Add returns the instant that is d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// clock is a Job's time and randomness: real, or following from a seed.
type clock struct {
	base    time.Duration // the monotonic clock at the start
	date    Instant       // the wall clock at the start
	started time.Time     // really
	skipped time.Duration // see Reply.Skip
	seeded  *rand.ChaCha8 // nil when they are real
	elapsed time.Duration // of seeded time

	draws    int
	readDate bool
}

// A seeded clock starts at some moment of the year that begins at epoch, and
// moves by about tick at each reading.
var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	year = 365 * 24 * time.Hour
	tick = time.Microsecond
)

func newClock(seed uint64, date Instant, uptime time.Duration) clock {
	if seed == 0 {
		now := time.Now()
		return clock{base: uptime, date: cmp.Or(date, Instant(now.UnixNano())), started: now}
	}
	var key [32]byte
	le.PutUint64(key[:], seed)
	c := clock{base: uptime, seeded: rand.NewChaCha8(key)}
	c.date = cmp.Or(date, Instant(epoch.UnixNano()).Add(time.Duration(c.seeded.Uint64()%uint64(year))))
	return c
}

func (c *clock) sinceStart() time.Duration {
	if c.seeded == nil {
		return time.Since(c.started) + c.skipped
	}
	c.elapsed += tick/2 + time.Duration(c.seeded.Uint64()%uint64(tick))
	return c.elapsed + c.skipped
}

func (c *clock) uptime() time.Duration { return c.base + c.sinceStart() }

const clockRealtime = 0

// now reads a WASI clock, in nanoseconds. The CPU-time clocks are the monotonic one.
func (c *clock) now(id uint64) uint64 {
	if id == clockRealtime {
		c.readDate = true
		return uint64(c.date.Add(c.sinceStart()))
	}
	return uint64(c.uptime())
}

// sleep waits, also when the clock is seeded. A sleep that would outlast the
// deadline ends the call at once.
func (e *Env) sleep(d time.Duration) {
	if d >= time.Until(e.Deadline) {
		e.stop(e.setup.Limits.TimedOut())
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-e.ctx.Done():
	}
	e.elapsed += d
	e.checkLimits()
}

func (e *Env) random(buf []byte) {
	e.draws++
	e.inChunks(buf, func(chunk []byte) bool {
		if e.seeded == nil {
			crand.Read(chunk)
		} else {
			_, _ = e.seeded.Read(chunk) // it never fails
		}
		return true
	})
}

// inChunks passes buf to f piece by piece until f returns false, charging for
// each piece, so that the limits are checked on the way.
func (e *Env) inChunks(buf []byte, f func([]byte) bool) {
	const chunk = 256 << 10
	for more := true; more && len(buf) > 0; {
		n := min(len(buf), chunk)
		e.chargeBytes(n)
		more, buf = f(buf[:n]), buf[n:]
	}
}
