package shadow

import (
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// Served counts a call that one of a pair answered while its candidate was a canary.
// It does not wait for the store.
func (m *Mirror) Served(pair store.Pair, version string, o tool.Outcome) {
	if o.Status == tool.InvalidArguments || o.Error != nil && o.Error.Code == tool.CodeUnavailable {
		return // neither says anything about the version
	}
	m.tally.mu.Lock()
	defer m.tally.mu.Unlock()
	rates := &m.tally.of(pair).canary
	served := &rates.Live
	if version == pair.Candidate {
		served = &rates.Candidate
	}
	served.Calls++
	switch o.Status {
	case tool.Failed:
		served.Errors++
	case tool.InvalidResult, tool.Blocked:
		served.Invalid++
	}
}
