package notify

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

const (
	lookEvery = 500 * time.Millisecond
	// ShortAttempt is how long a process that is ending gives its receivers.
	ShortAttempt = 3 * time.Second
)

// Courier delivers for as long as a server runs. It keeps the lease of each receiver once
// it has it, so that commands leave the work to it. With no receivers it does nothing.
type Courier struct {
	store *store.Store
	log   *slog.Logger

	ctx     context.Context // ends a short attempt after closing
	cancel  context.CancelFunc
	closing chan struct{}
	running sync.WaitGroup
	closed  sync.Once
	noting  sync.WaitGroup // the writes of Spent

	mu       sync.Mutex
	config   *config.Project
	attended map[string]bool      // the receivers that have a goroutine
	quiet    map[string]time.Time // see Spent
}

// NewCourier starts nothing until Follow.
func NewCourier(s *store.Store, log *slog.Logger) *Courier {
	c := &Courier{store: s, log: log, closing: make(chan struct{}), config: &config.Project{}, attended: map[string]bool{}, quiet: map[string]time.Time{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Follow puts a config in force.
func (c *Courier) Follow(cfg *config.Project) {
	o := Outbox{c.store, cfg}
	if _, err := o.Register(c.ctx); err != nil {
		c.log.Error("cannot note the hooks", "error", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.config = cfg
	for _, r := range o.receivers() {
		if !c.attended[r.id] {
			c.attended[r.id] = true
			c.running.Go(func() { c.attend(r.id) })
		}
	}
}

// Close makes a last, short attempt. Call no other method after it.
func (c *Courier) Close() {
	defer c.cancel()
	defer time.AfterFunc(ShortAttempt, c.cancel).Stop()
	c.noting.Wait()
	c.closed.Do(func() { close(c.closing) })
	c.running.Wait()
}

// attend serves one receiver, until it leaves the config or the courier closes.
func (c *Courier) attend(id string) {
	var release func()
	var fault string
	defer func() {
		if release != nil {
			release()
		}
	}()
	for last := false; ; {
		o, r, ok := c.find(id)
		if !ok {
			return
		}
		var err error
		if release == nil {
			release, err = c.store.LeaseCursor(id)
		}
		if release != nil {
			err = o.catchUp(c.ctx, r, OnlyDue)
		}
		if err == nil {
			fault = ""
		} else if err.Error() != fault { // a store that cannot be read fails at every look
			fault = err.Error()
			c.log.Error("cannot notify", "receiver", r.name, "error", err)
		}
		if last {
			return
		}
		select {
		case <-time.After(lookEvery):
		case <-c.closing:
			last = true
		}
	}
}

// find returns the receiver as the config in force has it. One that is gone is no longer attended.
func (c *Courier) find(id string) (Outbox, receiver, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := Outbox{c.store, c.config}
	receivers := o.receivers()
	if i := slices.IndexFunc(receivers, func(r receiver) bool { return r.id == id }); i >= 0 {
		return o, receivers[i], true
	}
	delete(c.attended, id)
	return o, receiver{}, false
}
