package serve

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

// repeatEvery is how often a lasting fault of the store is logged.
const repeatEvery = time.Minute

// calm returns a logger that leaves out repeats of a fault of the store. Every call and
// job may meet one, for as long as it lasts, and the log may be on the disk that is full.
func calm(log *slog.Logger) *slog.Logger {
	return slog.New(calmHandler{log.Handler(), &toldFaults{at: map[string]time.Time{}}})
}

type calmHandler struct {
	slog.Handler
	told *toldFaults
}

func (h calmHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return calmHandler{h.Handler.WithAttrs(attrs), h.told}
}

func (h calmHandler) WithGroup(name string) slog.Handler {
	return calmHandler{h.Handler.WithGroup(name), h.told}
}

func (h calmHandler) Handle(ctx context.Context, r slog.Record) error {
	if fault := lastingFault(r); fault != "" && !h.told.due(r.Message+": "+fault, r.Time) {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

// lastingFault is the same for all that meet a full disk, and differs for each damaged blob.
func lastingFault(r slog.Record) (fault string) {
	r.Attrs(func(a slog.Attr) bool {
		if err, _ := a.Value.Any().(error); errors.Is(err, store.ErrFull) {
			fault = store.ErrFull.Error()
		} else if errors.Is(err, store.ErrDamaged) {
			fault = err.Error()
		}
		return fault == ""
	})
	return fault
}

type toldFaults struct {
	mu sync.Mutex
	at map[string]time.Time
}

func (t *toldFaults) due(line string, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.at, func(_ string, at time.Time) bool { return now.Sub(at) >= repeatEvery })
	_, told := t.at[line]
	if !told {
		t.at[line] = now
	}
	return !told
}
