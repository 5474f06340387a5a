package serve

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

func TestALastingFaultIsLoggedOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged strings.Builder
		log := calm(slog.New(slog.NewTextHandler(&logged, nil)))
		for second := range 150 {
			log.With("tool", second).Error("full", "error", fmt.Errorf("write %d: %w", second, store.ErrFull))
			log.Error("damaged", "error", fmt.Errorf("blob %d is %w", second%2, store.ErrDamaged))
			log.Error("other", "error", errors.New("the same"))
			time.Sleep(time.Second)
		}
		for message, want := range map[string]int{"full": 3, "damaged": 6, "other": 150} {
			if got := strings.Count(logged.String(), "msg="+message); got != want {
				t.Errorf("%s was logged %d times, want %d", message, got, want)
			}
		}
	})
}
