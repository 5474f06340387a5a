package worker

import (
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/engine"
)

// violation is something that a worker sent and no sound one would. It may have
// been taken over, so it is killed.
type violation string

func (v violation) Error() string { return "it broke the protocol with " + string(v) }

const (
	// maxMessage is the size of the longest failure message.
	maxMessage = 16 << 10
	// envelope is room for all of a message but its bulk.
	envelope = 2 * maxMessage
	// maxNotes bounds the notes of one call, each counting for noteCost bytes
	// more than its text. It is above what package abi lets a call and its
	// initialiser write together.
	maxNotes = 20 << 20
	noteCost = 64
)

// maxAsk is the size of the largest request: all of the guest's memory as its
// body, and the URL and headers.
func maxAsk(limits abi.Limits) int64 { return limits.Memory + 1<<20 }

// servingBounds is what a worker may send once it has loaded its module.
func servingBounds(limits abi.Limits) bounds {
	return bounds{kindNote: maxNotes, kindAsk: maxAsk(limits), kindResult: min(limits.Output, limits.Memory) + envelope}
}

var codes = []string{
	abi.CodeTimeout, abi.CodeFuel, abi.CodeMemory, abi.CodeOutput, abi.CodeDenied,
	abi.CodeBudget, abi.CodeTrap, abi.CodeInvalidModule, abi.CodePluginError,
}

func checkFailure(f *abi.Failure) error {
	switch {
	case f == nil:
		return nil
	case !slices.Contains(codes, f.Code):
		return violation("an unknown error code")
	case len(f.Message) > maxMessage:
		return violation("an error message that is too long")
	}
	return nil
}

func checkResult(m *message, limits abi.Limits) error {
	switch {
	case int64(len(m.output)) > limits.Output:
		return violation("output over the limit")
	case m.failure != nil && m.output != nil:
		return violation("both output and an error")
	case m.fuel < 0 || m.memory < 0 || m.elapsed < 0 || limits.Fuel > 0 && m.failure == nil && m.fuel > limits.Fuel:
		return violation("impossible figures for fuel, memory or time")
	}
	return checkFailure(m.failure)
}

// checkNote keeps a worker from forging the record of an operation. Only the
// initialiser's denials arise in the worker, and they come before any request.
func checkNote(e abi.Event, asked bool) error {
	own := e.Kind == abi.KindLog || e.Kind == abi.KindStep
	operation := slices.Contains([]string{abi.KindFile, abi.KindHTTP, abi.KindState, abi.KindFunc, abi.KindModel, abi.KindTool}, e.Kind)
	if !e.Captured && (own && !e.Denied || operation && e.Denied && !asked) {
		return nil
	}
	return violation("a note that only its parent may make")
}

func noteSize(e abi.Event) int {
	return noteCost + len(e.Kind) + len(e.Op) + len(e.Target) + len(e.Detail)
}

// checkRequest holds a request to what package abi promises a World.
func checkRequest(r abi.Request, spec *engine.Spec) error {
	var sound bool
	switch r.TimeLeft = 0; r {
	case abi.Request{}:
	case abi.Request{File: r.File}:
		sound = soundFile(r.File, spec.Limits)
	case abi.Request{HTTP: r.HTTP}:
		sound = true
	case abi.Request{State: r.State}:
		sound = slices.Contains([]abi.StateOp{abi.StateGet, abi.StateSet, abi.StateDelete}, r.State.Op)
	case abi.Request{Service: r.Service}:
		sound = slices.Contains([]abi.ServiceOp{abi.Complete, abi.Embed, abi.CallTool}, r.Service.Op)
	case abi.Request{Func: r.Func}:
		i := r.Func.Index
		sound = 0 <= i && i < len(spec.Funcs) && len(r.Func.Args) == len(spec.Funcs[i].Params)
	}
	if !sound {
		return violation("a request that no module can make")
	}
	return nil
}

func soundFile(r *abi.FileRequest, limits abi.Limits) bool {
	switch r.Op {
	case abi.FileRead:
		return 0 <= r.Size && r.Size <= limits.Memory
	case abi.FileClose, abi.FileWrite, abi.FileTruncate, abi.FileSync, abi.FileLink, abi.FileSymlink:
		return true
	case abi.FileStat:
		return r.Handle != 0 || clean(r.Path)
	case abi.FileOpen, abi.FileList, abi.FileReadlink, abi.FileMkdir, abi.FileRemove, abi.FileRemoveDir:
		return clean(r.Path)
	case abi.FileRename:
		return clean(r.Path) && clean(r.To)
	}
	return false
}

func clean(name string) bool { return strings.HasPrefix(name, "/") && path.Clean(name) == name }
