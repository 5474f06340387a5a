package config

import (
	"strings"
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	for text, want := range map[string]Watch{
		"true": {}, "": {}, "Off": {Off: true},
		"{schedule: false, burst: false, restore: State}": {Schedule: Never, Burst: Burst{Off: true}, Restore: Restore{State: true}},
		`{schedule: "0  3 * * mon", cycles: 2, burst: {errors: 9, share: 0.5, window: 2m, within: 3h}, restore: [state, folders]}`: {
			Schedule: "0 3 * * mon", Cycles: 2, Burst: Burst{false, 9, 0.5, 2 * time.Minute, 3 * time.Hour}, Restore: Restore{true, true},
		},
	} {
		assertEqual(t, mustLoad(t, withTool("watch: "+text)).Tools["t"].Watch, want)
	}
}

func TestBadWatch(t *testing.T) {
	for text, want := range map[string]string{
		"hourly":                     "or false",
		"{schedule: 6h}":             `"@every 6h"`,
		"{schedule: TZ=UTC}":         "only a time zone",
		`{schedule: "0 0 30 2 *"}`:   "no day that comes",
		"{cycles: 0}":                "from 1 to 100",
		"{restore: [stat]}":          `did you mean "state"`,
		"{burst: {window: 10s}}":     "1m or more",
		"{burst: {share: 20, a: 1}}": "at most 1",
	} {
		if _, err := Load(folder(t, FileName, withTool("watch: "+text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{"0 */6 * * *", "@every 6h", "CRON_TZ=UTC @daily", "TZ=", "1-2/3,4 ? * jan sun"} {
		f.Add(seed)
	}
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if next := Schedule(text).Next(now); !next.IsZero() && !next.After(now) {
			t.Errorf("%q is next at %v", text, next)
		}
	})
}
