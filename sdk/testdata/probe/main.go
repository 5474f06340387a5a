// Command probe uses every part of the SDK's ABI.
package main

import (
	"errors"

	"github.com/airlock/airlock/sdk"
)

type args struct{ Do, Text string }

func probe(a args) (any, error) {
	switch a.Do {
	case "fail":
		return nil, errors.New(a.Text)
	case "panic":
		panic(a.Text)
	case "config":
		value, ok := sdk.Config(a.Text)
		return []any{value, ok}, nil
	case "log":
		sdk.Log(a.Text)
	}
	return a.Text, nil
}

//go:wasmexport echo
func echo() int32 {
	return sdk.Handler(func(input []byte) ([]byte, error) { return input, nil }).Run()
}

func init() { sdk.Tool(probe) }
func main() {}
