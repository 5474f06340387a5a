package foreign

import (
	"testing"

	"github.com/airlock/airlock/host/internal/config"
)

func TestARequestCannotAddKeysToTheFlagThatGrantsIt(t *testing.T) {
	for prefix, hasFlag := range map[string]bool{"Bearer": true, "x,host=other.test": false} {
		r := grantRequests(config.Allow{Secrets: []config.Secret{{Host: "a.test", Prefix: prefix}}})[0]
		if (r.Flag != nil) != hasFlag {
			t.Errorf("the prefix %q gives the flag %q", prefix, r.Flag)
		}
	}
}
