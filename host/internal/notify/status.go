package notify

import (
	"context"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

// Status is how far each receiver has come.
type Status struct {
	Receivers []ReceiverStatus `json:"receivers"`
}

// ReceiverStatus is the queue of a hook, or of git.
type ReceiverStatus struct {
	Name string `json:"name"`
	// Waiting counts its events, and Next has the first few.
	Waiting int       `json:"waiting"`
	Next    []Waiting `json:"next"`
	store.Trouble
}

// Waiting is an event that has not been delivered.
type Waiting struct {
	ID      string    `json:"id"`
	Type    string    `json:"type"`
	Time    time.Time `json:"time"`
	Tool    string    `json:"tool,omitempty"`
	Version string    `json:"version,omitempty"`
}

const (
	maxNext = 10
	// remembered is how long a hook counts as failing once all its events have been dropped.
	remembered = 7 * 24 * time.Hour
)

// Status delivers nothing.
func (o Outbox) Status(ctx context.Context) (Status, error) {
	status := Status{Receivers: []ReceiverStatus{}}
	for _, r := range o.receivers() {
		q, err := o.openQueue(ctx, r)
		if err == nil {
			err = q.read(ctx)
		}
		if err != nil {
			return status, err
		}
		s := ReceiverStatus{Name: r.name, Waiting: len(q.events), Next: []Waiting{}, Trouble: q.cursor.Trouble}
		if s.Waiting == 0 && time.Since(s.DroppedAt) > remembered { // there has been nothing to try since
			s.Trouble = recovered(s.Trouble)
		}
		for _, e := range q.events[:min(len(q.events), maxNext)] {
			s.Next = append(s.Next, Waiting{e.id(), e.Type, e.Time, e.entry.Tool, e.entry.Version})
		}
		status.Receivers = append(status.Receivers, s)
	}
	return status, nil
}
