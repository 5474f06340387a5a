//go:build !linux

package confine

// Walls are the walls that this process has raised: none, on this system.
type Walls struct{}

// Raise has nothing to raise.
func Raise(string) *Walls { return &Walls{} }

// List says which walls are missing.
func (*Walls) List() []Wall {
	const why = "only Linux has it"
	return []Wall{{Name: Landlock, Detail: why}, {Name: Seccomp, Detail: why}}
}

// Seal has nothing to seal.
func (*Walls) Seal() error { return nil }

// Probe has nothing to try.
func Probe(string) ([]Wall, error) { return Raise("").List(), nil }
