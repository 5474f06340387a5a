package scorers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// SequenceConfig is the config of [Steps] and [ToolCalls].
type SequenceConfig struct {
	Values     json.RawMessage `json:"values"`
	AnyOrder   bool            `json:"any_order"`
	AllowExtra bool            `json:"allow_extra"`
}

// Steps scores the steps that the tool reported against a list. A trace always
// has every step.
func Steps(c Case[SequenceConfig]) (sdk.Score, error) {
	return c.Config.compare(c.Expected, ofKind(c.Trace, "step"))
}

// ToolCalls scores the tool's successful calls of other tools against a list.
func ToolCalls(c Case[SequenceConfig]) (sdk.Score, error) {
	done, err := operations(c.Trace)
	if err != nil {
		return sdk.Score{}, err
	}
	return c.Config.compare(c.Expected, ofKind(done, "tool", "func"))
}

func ofKind(trace []sdk.Event, kinds ...string) []sdk.Event {
	return slices.DeleteFunc(slices.Clone(trace), func(e sdk.Event) bool { return !slices.Contains(kinds, e.Kind) })
}

// A wanted is an item of the list: a name, and what its arguments must include.
type wanted struct {
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

func (c SequenceConfig) compare(label json.RawMessage, made []sdk.Event) (sdk.Score, error) {
	items, err := listReference(c.Values, label)
	if err != nil {
		return sdk.Score{}, err
	}
	fits := make([][]bool, len(items))
	var want, got []string
	for i, item := range items {
		w, err := readWanted(item)
		if err == nil {
			fits[i], err = w.among(made)
		}
		if err != nil {
			return sdk.Score{}, err
		}
		want = append(want, value.Clip(w.Name+string(w.Args)))
	}
	matched, total := pairInOrder(fits, len(made)), max(len(items), len(made))
	if c.AnyOrder {
		matched = pairInAnyOrder(fits, len(made))
	}
	if c.AllowExtra {
		total = len(items)
	}
	if matched == total {
		return pass()
	}
	for _, e := range made[:min(len(made), maxListed)] {
		got = append(got, value.Clip(e.Target))
	}
	reason := fmt.Sprintf("matched %d of %d: got [%s], expected [%s]", matched, total, summarise(got, len(made)), summarise(want, len(want)))
	return sdk.Score{Score: float64(matched) / float64(total), Pass: new(false), Reason: reason}, nil
}

func readWanted(item json.RawMessage) (w wanted, err error) {
	if name, ok := value.String(item); ok {
		return wanted{Name: name}, nil
	}
	dec := json.NewDecoder(bytes.NewReader(item))
	dec.DisallowUnknownFields()
	if dec.Decode(&w) != nil || w.Name == "" {
		return w, fmt.Errorf("the list has %s: write a name, or {name, args}", value.Clip(string(item)))
	}
	return w, nil
}

// among says which of the events are the one wanted.
func (w wanted) among(events []sdk.Event) ([]bool, error) {
	var args any
	if w.Args != nil {
		args = value.Decode(w.Args)
	}
	fits := make([]bool, len(events))
	for i, e := range events {
		if fits[i] = e.Target == w.Name; !fits[i] || w.Args == nil {
			continue
		}
		if e.Kind == "tool" && strings.HasSuffix(e.Detail, "…") {
			return nil, errors.New("the trace is incomplete, because the arguments of the tool's calls are longer than it keeps")
		}
		detail := []byte(e.Detail)
		fits[i] = !tooLong(detail, w.Args) && value.Valid(detail) && includes(value.Decode(detail), args)
	}
	return fits, nil
}

// includes is equality, except that got's objects may have more members.
func includes(got, want any) bool {
	members, isObject := want.(map[string]any)
	object, ok := got.(map[string]any)
	if !isObject || !ok {
		return reflect.DeepEqual(got, want)
	}
	for key, member := range members {
		if mine, ok := object[key]; !ok || !includes(mine, member) {
			return false
		}
	}
	return true
}

// pairInOrder is the most rows and columns that fit and can be paired without crossing.
func pairInOrder(fits [][]bool, columns int) int {
	best := make([]int, columns+1)
	for _, row := range fits {
		diagonal := 0
		for j, fit := range row {
			if fit {
				diagonal++
			}
			diagonal, best[j+1] = best[j+1], max(diagonal, best[j], best[j+1])
		}
	}
	return best[columns]
}

// pairInAnyOrder is the size of a maximum matching. Taking the first fit would
// let a bare name use up the only call that has the right arguments.
func pairInAnyOrder(fits [][]bool, columns int) (pairs int) {
	owner, tried := slices.Repeat([]int{-1}, columns), make([]bool, columns)
	var seat func(row int) bool
	seat = func(row int) bool {
		for j, fit := range fits[row] {
			if fit && !tried[j] {
				if tried[j] = true; owner[j] < 0 || seat(owner[j]) {
					owner[j] = row
					return true
				}
			}
		}
		return false
	}
	for row := range fits {
		if clear(tried); seat(row) {
			pairs++
		}
	}
	return pairs
}
