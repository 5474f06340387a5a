package engine

import (
	"sync"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/meter"
)

// Programs lets the plugins of one module share its Program, as all scripts can:
// they are one interpreter. A Program is code alone, so each plugin still has a
// snapshot, limits and instances of its own. The zero value is ready, and safe
// for concurrent use.
type Programs struct {
	mu   sync.Mutex
	open map[string]*sharedProgram
}

// Share returns e, but compiling only if no Program is open under the key. The
// key must stand for the module and for the functions that it is linked to.
func (p *Programs) Share(e Engine, key string) Engine { return sharing{e, p, key} }

type sharing struct {
	Engine
	programs *Programs
	key      string
}

func (s sharing) Compile(m *meter.Module, funcs []*abi.Func) (Program, error) {
	p := s.programs.hold(s.key)
	p.compiled.Do(func() { p.Program, p.err = s.Engine.Compile(m, funcs) })
	if p.err != nil {
		p.Close()
		return nil, p.err
	}
	return p, nil
}

// sharedProgram is closed when each of its holders has closed it.
type sharedProgram struct {
	Program
	err      error
	compiled sync.Once

	programs *Programs
	key      string
	holders  int // under programs.mu
}

func (p *Programs) hold(key string) *sharedProgram {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == nil {
		p.open = map[string]*sharedProgram{}
	}
	if p.open[key] == nil {
		p.open[key] = &sharedProgram{programs: p, key: key}
	}
	p.open[key].holders++
	return p.open[key]
}

func (s *sharedProgram) Close() {
	s.programs.mu.Lock()
	defer s.programs.mu.Unlock()
	if s.holders--; s.holders > 0 {
		return
	}
	delete(s.programs.open, s.key)
	if s.err == nil {
		s.Program.Close()
	}
}
