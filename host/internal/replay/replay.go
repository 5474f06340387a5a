// Package replay picks the recording that answers a request.
package replay

import (
	"errors"
	"slices"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// Recording is host.Recording.
type Recording struct {
	Method, URL string
	Tool        string
	Request     []byte
	Status      int
	Headers     map[string]string
	Body        []byte
	Error       string
}

// Tape holds the recordings of one call, and how far it has played them. The
// zero value has none, and lets every request go on.
type Tape struct {
	Recordings []Recording
	// Only refuses a request that has no recording.
	Only bool

	played map[int]int // by the index of the first recording that a request matches
}

const advice = "add one to the case's \"recorded\" list, or set `unrecorded: read` for the tool"

var (
	errUnrecorded = errors.New("it has no recording: " + advice)
	errOtherBody  = errors.New("it has recordings only for another body or other arguments: " + advice)
)

// Next returns the recording that answers a request, among those that are
// addressed as it is. Without one it returns nil, and, if the request is to be
// refused, the reason.
func (t *Tape) Next(addressed func(Recording) bool, body []byte) (*Recording, error) {
	var exact, loose []int
	for i, r := range t.Recordings {
		switch {
		case !addressed(r):
		case r.Request == nil:
			loose = append(loose, i)
		case jsonx.Equal(r.Request, body):
			exact = append(exact, i)
		}
	}
	switch {
	case exact != nil:
		return t.play(exact), nil
	case loose != nil:
		return t.play(loose), nil
	case !t.Only:
		return nil, nil
	case slices.ContainsFunc(t.Recordings, addressed):
		return nil, errOtherBody
	}
	return nil, errUnrecorded
}

// play takes the matches in turn, and then the last again.
func (t *Tape) play(matches []int) *Recording {
	if t.played == nil {
		t.played = map[int]int{}
	}
	turn := min(t.played[matches[0]], len(matches)-1)
	t.played[matches[0]]++
	return &t.Recordings[matches[turn]]
}
