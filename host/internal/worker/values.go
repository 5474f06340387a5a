package worker

import (
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/engine"
)

// The longest lists that a worker may send. No module can need more.
const (
	maxWalls   = 16
	maxExports = 100_000
	maxArgs    = 1_000
	maxHeaders = 1 << 16
)

func (c *codec) wall(w *confine.Wall) {
	text(c, &w.Name)
	c.bool(&w.Up)
	text(c, &w.Detail)
}

func (c *codec) spec(s *engine.Spec) {
	number(c, &s.Limits.Timeout)
	number(c, &s.Limits.Memory)
	number(c, &s.Limits.Output)
	number(c, &s.Limits.Fuel)
	c.table(&s.Config, unbounded)
	list(c, &s.Args, unbounded, text)
	list(c, &s.Mounts, unbounded, text)
	list(c, &s.Funcs, unbounded, func(c *codec, f *abi.CustomFunc) {
		text(c, &f.Module)
		text(c, &f.Name)
		list(c, &f.Params, unbounded, number)
		number(c, &f.Result)
	})
	c.bool(&s.ForceSnapshot)
}

func (c *codec) call(r *engine.Request) {
	text(c, &r.Export)
	c.bytes(&r.Input)
	number(c, &r.Seed)
}

func (c *codec) failure(f *abi.Failure) {
	text(c, &f.Code)
	text(c, &f.Message)
}

// event leaves out how an operation ended and what it cost, which only the
// parent can know.
func (c *codec) event(e *abi.Event) {
	text(c, &e.Kind)
	text(c, &e.Op)
	text(c, &e.Target)
	text(c, &e.Detail)
	c.bool(&e.Denied)
	c.bool(&e.Captured)
}

func (c *codec) request(r *abi.Request) {
	number(c, &r.TimeLeft)
	optional(c, &r.File, (*codec).fileRequest)
	optional(c, &r.HTTP, func(c *codec, r *abi.HTTPRequest) {
		text(c, &r.Method)
		text(c, &r.URL)
		c.table(&r.Headers, maxHeaders)
		c.bytes(&r.Body)
	})
	optional(c, &r.State, func(c *codec, r *abi.StateRequest) {
		text(c, &r.Op)
		text(c, &r.Key)
		c.bytes(&r.Value)
	})
	optional(c, &r.Func, func(c *codec, r *abi.FuncRequest) {
		number(c, &r.Index)
		list(c, &r.Args, maxArgs, func(c *codec, v *abi.Value) {
			number(c, &v.Int)
			c.bytes(&v.Bytes)
		})
	})
	optional(c, &r.Service, func(c *codec, r *abi.ServiceRequest) {
		text(c, &r.Op)
		text(c, &r.Name)
		c.bytes(&r.Body)
	})
}

func (c *codec) fileRequest(r *abi.FileRequest) {
	text(c, &r.Op)
	text(c, &r.Path)
	text(c, &r.To)
	number(c, &r.Flags)
	number(c, &r.Handle)
	number(c, &r.Offset)
	number(c, &r.Size)
	c.bytes(&r.Data)
}

func (c *codec) reply(r *abi.Reply) {
	optional(c, &r.Stop, (*codec).failure)
	number(c, &r.Errno)
	optional(c, &r.Err, (*codec).failure)
	c.bytes(&r.Data)
	number(c, &r.Number)
	c.fileInfo(&r.Info)
	list(c, &r.Entries, unbounded, (*codec).fileInfo)
	c.table(&r.Headers, unbounded)
}

func (c *codec) fileInfo(f *abi.FileInfo) {
	text(c, &f.Name)
	number(c, &f.Type)
	number(c, &f.Size)
	seconds, nanos := f.ModTime.Unix(), int64(f.ModTime.Nanosecond())
	number(c, &seconds)
	number(c, &nanos)
	if c.reading {
		f.ModTime = time.Unix(seconds, nanos).UTC()
	}
}
