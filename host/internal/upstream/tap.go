package upstream

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var errTooLong = fmt.Errorf("it sent a message over the limit of %d MiB", maxMessage>>20)

// A receipt catches the bytes of a request's result on their way to the SDK.
type receipt struct {
	mu     sync.Mutex
	result []byte
	forget func()
}

type receiptKey struct{}

func receiptOf(ctx context.Context) *receipt {
	r, _ := ctx.Value(receiptKey{}).(*receipt)
	return r
}

func (r *receipt) fill(response *jsonrpc.Response) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if response.Error == nil && len(response.Result) > 0 {
		r.result = bytes.Clone(response.Result)
	}
}

// close returns the result, or nil if none came.
func (r *receipt) close() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.forget != nil {
		r.forget()
	}
	return r.result
}

// tapped is a transport on which all messages share one stream.
type tapped struct {
	link      *link
	transport mcp.Transport
	mcp.Connection
	receipts sync.Map // by jsonrpc.ID
}

func (t *tapped) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tapped) Write(ctx context.Context, message jsonrpc.Message) error {
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
		if r := receiptOf(ctx); r != nil {
			t.receipts.Store(req.ID, r)
			r.close() // of an earlier round
			r.forget = func() { t.receipts.Delete(req.ID) }
		}
	}
	return t.Connection.Write(ctx, message)
}

func (t *tapped) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	switch m := message.(type) {
	case *jsonrpc.Request:
		t.link.overhear(m, nil)
	case *jsonrpc.Response:
		if r, ok := t.receipts.Load(m.ID); ok {
			r.(*receipt).fill(m)
		}
	}
	return message, err
}

// tappedBody is a response of streamable HTTP. That transport cannot be wrapped, since
// the SDK tells it of the session through a private method.
type tappedBody struct {
	io.ReadCloser
	events bool // else it is one message
	heard  func(message []byte)
	ended  func()

	line, data []byte // so far
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if !b.events {
		b.data = append(b.data, p[:n]...)
	} else {
		for piece := range bytes.Lines(p[:n]) {
			if b.line = append(b.line, piece...); piece[len(piece)-1] == '\n' {
				b.endLine()
			}
		}
	}
	if len(b.line)+len(b.data) > maxMessage {
		b.line, b.data, b.ReadCloser = nil, nil, failedBody{b.ReadCloser}
		return 0, errTooLong
	}
	if err != nil {
		b.endLine()
		b.endEvent()
		b.ended()
	}
	return n, err
}

func (b *tappedBody) endLine() {
	line := bytes.TrimRight(b.line, "\r\n")
	if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
		b.data = append(append(b.data, data...), '\n')
	} else if len(line) == 0 {
		b.endEvent()
	}
	b.line = b.line[:0]
}

func (b *tappedBody) endEvent() {
	if len(b.data) > 0 {
		b.heard(b.data)
	}
	b.data = nil
}

// failedBody keeps the SDK from reading an endless body to its end.
type failedBody struct{ io.Closer }

func (failedBody) Read([]byte) (int, error) { return 0, errTooLong }
