package worker

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/wire"
)

// wireVersion must rise with any change to the messages, since a worker may be
// a program of another release.
const wireVersion = 4

// kind says what a message is. With the parent's on the left, they go:
//
//	confine, or probe  ->  walls
//	load               ->  compiled (unless that fails), loaded
//	run                ->  for each of its calls: any notes and asks, then a result
//	reply              <-  ask
//	cancel             ->  the results that the run still owes, at once
type kind uint8

const (
	kindConfine kind = iota + 1
	kindProbe
	kindWalls
	kindLoad
	kindCompiled
	kindLoaded
	kindRun
	kindNote
	kindAsk
	kindReply
	kindResult
	kindCancel
)

// message is what crosses between a parent and its worker. Its kind decides
// which fields it has: see walk.
type message struct {
	kind kind
	job  uint64 // the run that it belongs to

	path    string
	walls   []confine.Wall
	module  []byte
	spec    engine.Spec
	exports []string
	calls   []engine.Request
	quiet   bool // the run is for a demoted worker
	note    abi.Event
	request abi.Request
	reply   abi.Reply

	output       []byte
	failure      *abi.Failure
	fuel, memory int64
	elapsed      time.Duration
	start        abi.Instant
}

func (m *message) walk(c *wire.Codec) {
	wire.Number(c, &m.job)
	switch m.kind {
	case kindConfine, kindProbe:
		wire.Text(c, &m.path)
	case kindWalls:
		wire.List(c, &m.walls, maxWalls, carryWall)
	case kindLoad:
		carrySpec(c, &m.spec)
		wire.Bytes(c, &m.module)
	case kindLoaded:
		wire.Optional(c, &m.failure, carryFailure)
		wire.List(c, &m.exports, maxExports, wire.Text)
	case kindRun:
		wire.List(c, &m.calls, wire.Unbounded, carryCall)
		wire.Bool(c, &m.quiet)
	case kindNote:
		carryEvent(c, &m.note)
	case kindAsk:
		carryRequest(c, &m.request)
	case kindReply:
		carryReply(c, &m.reply)
	case kindResult:
		wire.Optional(c, &m.failure, carryFailure)
		wire.Number(c, &m.fuel)
		wire.Number(c, &m.memory)
		wire.Number(c, &m.elapsed)
		wire.Number(c, &m.start)
		wire.Bytes(c, &m.output)
	}
}

// A frame is a message's kind, the size of its body in 8 bytes, and the body.
const headerSize = 9

// appendTo adds the message's frame to buf.
func (m *message) appendTo(buf []byte) []byte {
	start := len(buf)
	c := wire.Codec{Buf: append(buf, make([]byte, headerSize)...)}
	m.walk(&c)
	c.Buf[start] = byte(m.kind)
	binary.LittleEndian.PutUint64(c.Buf[start+1:], uint64(len(c.Buf)-start-headerSize))
	return c.Buf
}

// bounds are the kinds of message that a reader accepts, each with the size of
// its largest body.
type bounds map[kind]int64

// readMessage reads a frame, and checks its size before it makes room for it.
// The error is a violation, unless the stream has ended.
func readMessage(r io.Reader, accepted bounds) (*message, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	m := &message{kind: kind(header[0])}
	size := binary.LittleEndian.Uint64(header[1:])
	limit, ok := accepted[m.kind]
	if !ok {
		return nil, violation(fmt.Sprintf("an unexpected message of kind %d", m.kind))
	}
	if size > uint64(limit) {
		return nil, violation(fmt.Sprintf("a message of %d bytes, where the limit is %d", size, limit))
	}
	c := wire.Codec{Buf: make([]byte, size), Reading: true}
	if _, err := io.ReadFull(r, c.Buf); err != nil {
		return nil, err
	}
	if m.walk(&c); !c.Done() {
		return nil, violation("a malformed message")
	}
	return m, nil
}
