package host

import (
	"cmp"

	"github.com/airlock/airlock/host/internal/tape"
)

// MaxTape is the most that a Tape holds: 16 MiB. That of a call which reads and
// writes more is incomplete, and keeps only its clock.
const MaxTape = tape.MaxSize

// Tape is what one call took from the world and what it did to it: its clock,
// its exchanges with servers, tools, models and host functions, state and files
// as it found them, and its writes. No HTTP exchange in it has a Secret.
//
// A Tape is safe for concurrent use, so do not change the bytes and maps that
// its methods return. A nil Tape reads as an empty one.
type Tape struct{ tape tape.Tape }

// Write is one effect of a call, carried out or captured.
//
//	Kind   Op          Target  Body
//	http   the method  a URL   the request's body
//	tool   call        a name  the arguments
//	func   call        a name  the arguments, as a JSON array
//	state  set         a key   the value
//	       delete      a key
//	file   write       a path  all of its content
//	       append      a path  what was added at its end
//	       patch       a path  its size and the bytes that differ, if the tape lacks the rest
//	       rename      a path  its old path, if it is a folder or the tape lacks its content
//	       mkdir       a path
//	       remove      a path
type Write struct {
	Kind, Op, Target string
	Body             []byte
}

func (t *Tape) read() *tape.Tape { return &cmp.Or(t, &blank).tape }

var blank Tape

// Missed lists the requests that the followed tape could not answer, and that did
// not go through; at most 64. It has an event too if that tape, or this one, is
// incomplete. A call that missed nothing can be compared with the one it followed.
func (t *Tape) Missed() (events []Event) {
	for _, e := range t.read().Missed() {
		events = append(events, Event(e))
	}
	return events
}

// Writes lists the call's effects in a form that is the same for two calls that
// did the same. Requests come first, in the order made, with a URL's query sorted
// and a JSON body in canonical form. Then comes the net effect on each file and
// each state key, by name: what ended as it began is not listed, nor is the state
// of a call that failed.
func (t *Tape) Writes() (writes []Write) {
	for _, w := range t.read().Writes() {
		writes = append(writes, Write(w))
	}
	return writes
}

// Recordings returns the HTTP and tool exchanges, for CallOptions.Replay. That of
// the only write to an address or tool matches any body.
func (t *Tape) Recordings() (recordings []Recording) {
	for _, r := range t.read().Recordings() {
		recordings = append(recordings, Recording(r))
	}
	return recordings
}

// Redact returns a copy in which f has replaced each URL, header, body, message,
// name, key, value, path and file. It gets each whole, or as much of a large file
// as was read in one run, and may change it in place. A call that follows the copy
// gets the redacted replies, and finds none for a request that f would change.
func (t *Tape) Redact(f func([]byte) []byte) *Tape {
	if t == nil {
		return nil
	}
	return &Tape{t.tape.Redact(f)}
}

// Size is about the bytes that the tape holds.
func (t *Tape) Size() int { return t.read().Size() }

// MarshalBinary returns a form that later releases can read too. It never fails.
func (t *Tape) MarshalBinary() ([]byte, error) { return t.read().Encode(), nil }

// UnmarshalBinary replaces the tape with one from MarshalBinary.
func (t *Tape) UnmarshalBinary(data []byte) error {
	decoded, err := tape.Decode(data)
	if err == nil {
		t.tape = decoded
	}
	return err
}
