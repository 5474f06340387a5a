package capability

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/abi"
)

// maxFuncCalls is how often one call may use the embedder's functions.
const maxFuncCalls = 10_000

// Func is a function of the embedder's; see host.Func.
type Func struct {
	abi.CustomFunc
	readOnly bool
	do       reflect.Value
}

var valueKinds = map[reflect.Type]abi.ValueKind{
	reflect.TypeFor[int64](): abi.Int, reflect.TypeFor[string](): abi.Bytes, reflect.TypeFor[[]byte](): abi.Bytes,
}

var errSignature = errors.New("it must be a func that takes a context.Context and any int64, string or []byte values, and returns at most one such value and an error")

// NewFunc checks do's signature, and derives the one that a module imports.
func NewFunc(module, name string, readOnly bool, do any) (Func, error) {
	f := Func{abi.CustomFunc{Module: module, Name: name}, readOnly, reflect.ValueOf(do)}
	if f.do.Kind() != reflect.Func || f.do.IsNil() {
		return f, errSignature
	}
	t := f.do.Type()
	ok := t.NumIn() > 0 && t.In(0) == reflect.TypeFor[context.Context]() &&
		(t.NumOut() == 1 || t.NumOut() == 2) && t.Out(t.NumOut()-1) == reflect.TypeFor[error]()
	for i := 1; i < t.NumIn(); i++ {
		f.Params = append(f.Params, valueKinds[t.In(i)])
		ok = ok && valueKinds[t.In(i)] != abi.None
	}
	if t.NumOut() == 2 {
		f.Result = valueKinds[t.Out(0)]
		ok = ok && f.Result != abi.None
	}
	if !ok {
		return f, errSignature
	}
	return f, nil
}

func (s *Session) doFunc(r abi.FuncRequest) abi.Reply {
	if r.Index < 0 || r.Index >= len(s.policy.Funcs) || len(r.Args) != len(s.policy.Funcs[r.Index].Params) {
		return abi.Reply{Stop: abi.Failf(abi.CodeTrap, "it called a host function that does not exist")}
	}
	f := s.policy.Funcs[r.Index]
	event := abi.Event{Kind: abi.KindFunc, Op: "call", Target: f.Name, Captured: s.dryRun() && !f.readOnly}
	if s.funcs++; s.funcs > maxFuncCalls {
		return s.Spent(event, "host function", strconv.Itoa(maxFuncCalls)+" calls")
	}
	if s.deck.InUse() {
		return s.exchangeFunc(event, f, r.Args)
	}
	return s.callFunc(event, f, r.Args)
}

func (s *Session) callFunc(event abi.Event, f Func, values []abi.Value) abi.Reply {
	if event.Captured {
		s.Record(event)
		return abi.Reply{}
	}
	args := f.arguments(s.timed, values)
	reply, err := await(s.timed, func() abi.Reply { return f.call(args) })
	event.Failed = err != nil || reply.Err != nil
	if s.Record(event); err != nil {
		return s.fail(err)
	}
	return reply
}

func (f Func) arguments(ctx context.Context, values []abi.Value) []reflect.Value {
	args := []reflect.Value{reflect.ValueOf(ctx)}
	for i, v := range values {
		arg := reflect.ValueOf(v.Int)
		if f.Params[i] == abi.Bytes {
			arg = reflect.ValueOf(bytes.Clone(v.Bytes)).Convert(f.do.Type().In(i + 1))
		}
		args = append(args, arg)
	}
	return args
}

// describe writes arguments as a JSON array. Bytes that are not text become
// {"base64": ...}.
func (f Func) describe(values []abi.Value) []byte {
	args := make([]any, len(values))
	for i, v := range values {
		switch {
		case f.Params[i] != abi.Bytes:
			args[i] = v.Int
		case utf8.Valid(v.Bytes):
			args[i] = string(v.Bytes)
		default:
			args[i] = map[string][]byte{"base64": v.Bytes}
		}
	}
	text, _ := json.Marshal(args) // these always encode
	return text
}

// call turns a panic into an error: the plugin chose the arguments, so it must
// not be able to crash the host with them.
func (f Func) call(args []reflect.Value) (reply abi.Reply) {
	failed := func(cause any) abi.Reply {
		return abi.Reply{Err: &abi.Failure{Code: abi.CodePluginError, Message: fmt.Sprintf("host function %s: %v", f.Name, cause)}}
	}
	defer func() {
		if cause := recover(); cause != nil {
			reply = failed(cause)
		}
	}()
	results := f.do.Call(args)
	switch err := results[len(results)-1]; {
	case !err.IsNil():
		return failed(err.Interface())
	case f.Result == abi.Int:
		reply.Number = results[0].Int()
	case f.Result == abi.Bytes:
		reply.Data = results[0].Convert(reflect.TypeFor[[]byte]()).Bytes()
	}
	return reply
}
