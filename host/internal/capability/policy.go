// Package capability decides what a call may do outside its sandbox, does it,
// and records it. It always runs in the host's own process, never in a worker.
package capability

import (
	"time"

	"github.com/airlock/airlock/host/internal/files"
	"github.com/airlock/airlock/host/internal/web"
)

// Policy is what one plugin is granted. It is safe for concurrent use.
type Policy struct {
	// Timeout bounds I/O, whatever a worker says is left of it.
	Timeout time.Duration
	Files   *files.Mounts
	Web     *web.Client
	// State is nil unless it is granted. StateQuota bounds its bytes.
	State      State
	StateQuota int64
	Funcs      []Func
	// Hint is trace.Trace's.
	Hint func(grant, value string) string
}

// Close releases the policy's folders and connections.
func (p *Policy) Close() error {
	p.Web.Close()
	return p.Files.Close()
}

// Mode says how far a call's effects reach.
type Mode = web.Mode
