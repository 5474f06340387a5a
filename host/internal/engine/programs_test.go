package engine

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/meter"
)

// counting is Wazero, with a count of the Programs that it made and of those still open.
type counting struct {
	Wazero
	made, open atomic.Int32
}

func (c *counting) Compile(m *meter.Module, funcs []*abi.Func) (Program, error) {
	p, err := c.Wazero.Compile(m, funcs)
	if err != nil {
		return nil, err
	}
	c.made.Add(1)
	c.open.Add(1)
	return counted{p, c}, nil
}

type counted struct {
	Program
	by *counting
}

func (p counted) Close() {
	p.by.open.Add(-1)
	p.Program.Close()
}

func TestAProgramIsOpenWhileAnyoneHoldsIt(t *testing.T) {
	var programs Programs
	var e counting
	compile := func(key, binary string) (Program, error) {
		return programs.Share(&e, key).Compile(&meter.Module{Binary: []byte(binary)}, nil)
	}
	expect := func(made, open int32) {
		t.Helper()
		if e.made.Load() != made || e.open.Load() != open {
			t.Fatalf("%d were made and %d are open, want %d and %d", e.made.Load(), e.open.Load(), made, open)
		}
	}
	if _, err := compile("a", "junk"); err == nil {
		t.Fatal("junk compiled")
	}
	const empty = "\x00asm\x01\x00\x00\x00"
	keys := []string{"a", "a", "a", "b"}
	held, errs := make([]Program, len(keys)), make([]error, len(keys))
	var loads sync.WaitGroup
	for i, key := range keys {
		loads.Go(func() { held[i], errs[i] = compile(key, empty) })
	}
	loads.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	for i, open := range []int32{2, 2, 1, 0} {
		held[i].Close()
		expect(2, open)
	}
	again, err := compile("a", empty)
	if err != nil {
		t.Fatal(err)
	}
	defer again.Close()
	expect(3, 1)
}
