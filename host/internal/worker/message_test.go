package worker

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/engine"
)

// filled has a different value in every field, however deep, so that a field
// which is added to a type but not to the codec fails a test.
func filled[T any]() (v T) {
	n := 0
	fill(reflect.ValueOf(&v).Elem(), &n)
	return v
}

func fill(v reflect.Value, n *int) {
	*n++
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(int64(*n), 7).UTC()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), n)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), n)
		fill(v.Index(1), n)
	case kind == reflect.Map:
		v.Set(reflect.ValueOf(map[string]string{"a": "\xff", "": ""}))
	case kind == reflect.String:
		v.SetString(strings.Repeat("é", *n))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(-int64(*n))
	default:
		v.SetUint(^uint64(*n))
	}
}

func samples() []message {
	return []message{
		{kind: kindConfine, path: "/cache"},
		{kind: kindProbe, path: "/bait"},
		{kind: kindWalls, walls: filled[[]confine.Wall]()},
		{kind: kindLoad, module: []byte("\x00asm"), spec: filled[engine.Spec]()},
		{kind: kindCompiled},
		{kind: kindLoaded, exports: []string{"a", ""}, failure: filled[*abi.Failure]()},
		{kind: kindRun, job: 1, calls: filled[[]engine.Request]()},
		{kind: kindNote, job: 1, note: abi.Event{Kind: "k", Op: "o", Target: "t", Detail: "d", Denied: true, Captured: true}},
		{kind: kindNote, job: 1, note: abi.Event{Kind: abi.KindLog}},
		{kind: kindAsk, job: 1, request: filled[abi.Request]()},
		{kind: kindAsk, job: 1, request: abi.Request{File: &abi.FileRequest{Op: abi.FileOpen, Path: "/a"}}},
		{kind: kindReply, job: 1, reply: filled[abi.Reply]()},
		{kind: kindReply, job: 1},
		{kind: kindReply, job: 1, reply: abi.Reply{Data: []byte{}, Headers: map[string]string{}}},
		{kind: kindResult, job: 1, output: []byte{}, fuel: 2, memory: 3, elapsed: 4, start: 5},
		{kind: kindResult, job: 1, failure: filled[*abi.Failure]()},
		{kind: kindCancel, job: 1 << 63},
	}
}

func anyKind(limit int64) bounds {
	all := bounds{}
	for k := kindConfine; k <= kindCancel; k++ {
		all[k] = limit
	}
	return all
}

func TestMessagesCrossWhole(t *testing.T) {
	for _, want := range samples() {
		frame := want.appendTo(nil)
		if got, err := readMessage(bytes.NewReader(frame), anyKind(mib)); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
		// A worker that dies as it writes has broken no rule.
		if _, err := readMessage(bytes.NewReader(frame[:len(frame)-1]), anyKind(mib)); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("kind %d, cut short: %v", want.kind, err)
		}
	}
}

func FuzzReadMessage(f *testing.F) {
	var stream []byte
	for _, m := range samples() {
		f.Add(m.appendTo(nil))
		stream = m.appendTo(stream)
	}
	f.Add(stream)
	spec := specOf(patient)
	f.Fuzz(func(t *testing.T, data []byte) {
		for r := bytes.NewReader(data); ; {
			m, err := readMessage(r, anyKind(1<<16))
			if err != nil {
				return
			}
			again, err := readMessage(bytes.NewReader(m.appendTo(nil)), anyKind(mib))
			if err != nil || !reflect.DeepEqual(again, m) {
				t.Fatalf("%+v came back as %+v (%v)", m, again, err)
			}
			if m.kind == kindAsk && checkRequest(m.request, &spec) == nil && m.request.Event().Kind == abi.KindFunc {
				t.Fatalf("%+v was accepted from a plugin that has no functions", m.request)
			}
		}
	})
}

func TestWhatAWorkerMaySend(t *testing.T) {
	spec := specOf(patient)
	spec.Funcs = []abi.CustomFunc{{Params: []abi.ValueKind{abi.Int}}}
	note := func(e abi.Event) message { return message{kind: kindNote, note: e} }
	ask := func(r abi.Request) message { return message{kind: kindAsk, request: r} }
	file := func(r abi.FileRequest) message { return ask(abi.Request{File: &r}) }
	function := func(index, args int) message {
		return ask(abi.Request{Func: &abi.FuncRequest{Index: index, Args: make([]abi.Value, args)}})
	}
	get, result := ask(abi.Request{TimeLeft: 1, State: &abi.StateRequest{Op: abi.StateGet}}), message{kind: kindResult}
	denial, half := note(abi.Event{Kind: abi.KindFile, Denied: true}), note(abi.Event{Kind: abi.KindStep, Detail: strings.Repeat("x", maxNotes/2)})
	for name, c := range map[string]struct {
		messages []message
		sound    bool
	}{
		"the initialiser's denial":   {[]message{denial, get, result, denial}, true},
		"notes of two calls":         {[]message{half, result, half}, true},
		"a function":                 {[]message{function(0, 1)}, true},
		"a path outside any mount":   {[]message{file(abi.FileRequest{Op: abi.FileRename, Path: "/", To: "/elsewhere"})}, true},
		"a denial after a request":   {[]message{get, denial}, false},
		"a denied log":               {[]message{note(abi.Event{Kind: abi.KindLog, Denied: true})}, false},
		"a captured step":            {[]message{note(abi.Event{Kind: abi.KindStep, Captured: true})}, false},
		"notes around a request":     {[]message{half, get, half}, false},
		"two requests at once":       {[]message{get, get}, false},
		"two requests in one":        {[]message{ask(abi.Request{HTTP: &abi.HTTPRequest{}, State: get.request.State})}, false},
		"an unknown state operation": {[]message{ask(abi.Request{State: &abi.StateRequest{Op: "drop"}})}, false},
		"a model":                    {[]message{ask(abi.Request{Service: &abi.ServiceRequest{Op: abi.Embed}})}, true},
		"an unknown service":         {[]message{ask(abi.Request{Service: &abi.ServiceRequest{Op: "train"}})}, false},
		"a forged tool call":         {[]message{note(abi.Event{Kind: abi.KindTool})}, false},
		"an unknown function":        {[]message{function(1, 1)}, false},
		"a negative function":        {[]message{function(-1, 1)}, false},
		"too few arguments":          {[]message{function(0, 0)}, false},
		"an unknown file operation":  {[]message{file(abi.FileRequest{Op: "chmod", Path: "/a"})}, false},
		"a relative path":            {[]message{file(abi.FileRequest{Op: abi.FileOpen, Path: "a"})}, false},
		"a path that is not clean":   {[]message{file(abi.FileRequest{Op: abi.FileRename, Path: "/a", To: "/a/../b"})}, false},
		"a huge read":                {[]message{file(abi.FileRequest{Op: abi.FileRead, Size: 1 << 40})}, false},
		"negative fuel":              {[]message{{kind: kindResult, fuel: -1}}, false},
		"output with an error":       {[]message{{kind: kindResult, output: []byte{}, failure: abi.Failf(abi.CodeTrap, "")}}, false},
		"a long message":             {[]message{{kind: kindResult, failure: abi.Failf(abi.CodeTrap, "%*s", maxMessage+1, "")}}, false},
	} {
		j := &job{owed: 2, steps: make(chan step, 3)}
		for i, m := range c.messages {
			if err := j.accept(&m, &spec); (err == nil) != (c.sound || i < len(c.messages)-1) {
				t.Errorf("%s, message %d: %v", name, i, err)
			}
		}
	}
}
