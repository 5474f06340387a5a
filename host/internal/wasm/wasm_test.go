package wasm

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/wasmtest"
)

// read parses a binary and decodes all of its code.
func read(binary []byte) (*Module, error) {
	m, err := Parse(binary)
	if err != nil {
		return nil, err
	}
	for _, f := range m.Funcs {
		d := m.Decode(f)
		for in := new(Instr); d.Next(in); {
			continue
		}
		if d.Err() != nil {
			return nil, d.Err()
		}
	}
	return m, nil
}

func TestEncodeGivesBackTheBinary(t *testing.T) {
	binary := wasmtest.Wat(t, wasmtest.Everything)
	m, err := read(binary)
	if err != nil {
		t.Fatal(err)
	}
	if m.Names[2] != "twice" {
		t.Errorf("names = %v", m.Names)
	}
	m.Names = nil // the assembler names more than functions
	if got := m.Encode(); !bytes.HasPrefix(binary, got) || !bytes.Contains(binary[len(got):][:10], []byte("name")) {
		t.Errorf("got\n%x\nwant it to be all before the names in\n%x", got, binary)
	}
}

func TestRefusals(t *testing.T) {
	wat := func(text string) string { return string(wasmtest.Wat(t, text)) }
	header := magic + version
	for _, c := range []struct{ binary, want string }{
		{"", "empty"},
		{"MZ\x90\x00", "not a WebAssembly binary"},
		{"\n(module)", "WebAssembly text"},
		{magic + "\x0d\x00\x01\x00", "component"},
		{magic + "\x01", "truncated"},
		{header + "\x01\x05\xff\xff\xff\xff\x0f", "truncated"},
		{header + "\x01\x05\xff\xff\xff\xff\x7f", "integer too large"},
		{header + "\x01\x01\x00\x01\x01\x00", "repeated"},
		{header + "\x01\x02\x00\x00", "left over"},
		{wat(`(module (import "env" "memory" (memory 1)))`), "only functions"},
		{wat(`(module (memory 1 1 shared))`), "shared"},
		{wat(`(module (memory 1) (memory 1))`), "2 memories: the limit is 1"},
		{wat(`(module (table 1 funcref) (func) (elem (i32.const 1) 0))`), "does not fit its table"},
		{wat(`(module (tag))`), "exception"},
		{wat(`(module (func (return_call 0)))`), "opcode 0x12"},
		{wat(`(module (memory 1) (func (drop (i32.atomic.load (i32.const 0)))))`), "opcode 0xfe"},
		{wat(`(module (func (call 1)))`), "function 1 does not exist"},
		{wat(`(module (func (br 1)))`), "label 1 does not exist"},
		{wat(`(module (func (drop (global.get 0))))`), "global 0 does not exist"},
		{wat(`(module (func) (export "g" (global 0)))`), "global 0 does not exist"},
		{wat(`(module (table 1 funcref) (elem (i32.const 0) 0))`), "function 0 does not exist"},
		{wat(`(module (table 1 funcref) (func (call_indirect (type 1) (i32.const 0))))`), "type 1 does not exist"},
		{wat(`(module (func (local` + strings.Repeat(" i32", maxLocals+1) + `)))`), "too many locals"},
	} {
		if _, err := read([]byte(c.binary)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.binary, err, c.want)
		}
	}
}

func TestEveryTruncationIsRefusedOrValid(t *testing.T) {
	binary := wasmtest.Wat(t, wasmtest.Everything)
	for n := range binary {
		// Cutting off the data section leaves its count wrong, which is for the engine to find.
		if m, err := read(binary[:n]); err == nil && m.DataCount == nil && wasmtest.Valid(binary[:n]) != nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
}

func TestSignedIntegers(t *testing.T) {
	for _, v := range []int64{0, 1, -1, 63, 64, -64, -65, math.MaxInt32, math.MinInt32, math.MaxInt32 + 1, math.MinInt32 - 1, math.MaxInt64, math.MinInt64} {
		wide, narrow := reader{data: Code{}.signed(v)}, reader{data: Code{}.signed(v)}
		if got := wide.signed(64); got != v || wide.err != nil || wide.more() {
			t.Errorf("%d: got %d, %v", v, got, wide.err)
		}
		if got, fits := narrow.signed(32), v == int64(int32(v)); fits != (narrow.err == nil) || fits && got != v {
			t.Errorf("%d as an i32: got %d, %v", v, got, narrow.err)
		}
	}
}

// What is read and written again must read the same, and be as valid as it was.
func FuzzParse(f *testing.F) {
	f.Add(wasmtest.Wat(f, wasmtest.Everything))
	f.Add([]byte(magic + version))
	f.Fuzz(func(t *testing.T, binary []byte) {
		m, err := read(binary)
		if err != nil {
			return
		}
		encoded := m.Encode()
		again, err := read(encoded)
		if err != nil || !bytes.Equal(again.Encode(), encoded) {
			t.Fatalf("the encoding does not read back: %v", err)
		}
		if before, after := wasmtest.Valid(binary), wasmtest.Valid(encoded); (before == nil) != (after == nil) {
			t.Fatalf("before: %v\nafter: %v", before, after)
		}
	})
}
