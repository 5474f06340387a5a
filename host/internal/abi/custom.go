package abi

import "strings"

// CustomFunc declares a function that the embedder provides. On the wire each
// of its values is an i64: a number, or the handle of a block of bytes.
type CustomFunc struct {
	Module, Name string
	Params       []ValueKind
	Result       ValueKind
}

// ValueKind says what an i64 stands for.
type ValueKind uint8

// The kinds of value.
const (
	None ValueKind = iota
	Int
	Bytes
)

func (c CustomFunc) def(index int) def {
	signature := strings.Repeat("I", len(c.Params))
	if c.Result != None {
		signature += ":I"
	}
	return def{signature, func(e *Env, a []uint64) uint64 {
		args := make([]Value, len(c.Params))
		for i, kind := range c.Params {
			if kind == Bytes {
				args[i].Bytes = e.block(a[i])
			} else {
				args[i].Int = int64(a[i])
			}
		}
		reply := e.do(Request{Func: &FuncRequest{index, args}})
		if reply.Err != nil {
			e.stop(reply.Err)
		}
		if c.Result == Bytes {
			return e.newBlock(reply.Data)
		}
		return uint64(reply.Number)
	}}
}
