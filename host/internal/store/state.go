package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// State is a tool's keys and values, which all of its versions share. It is a
// host.State, and its lock holds across processes.
type State struct {
	store *Store
	tool  string
}

// State returns the state of a tool.
func (s *Store) State(tool string) State { return State{s, tool} }

// pair is a key and its value. A key need not be text, so this is no JSON object.
type pair [2][]byte

// Lock waits for the turn to change the state.
func (s State) Lock(ctx context.Context) (unlock func(), err error) {
	return s.store.lock(ctx, lockName("state", s.tool))
}

// Load returns the values as they were last saved.
func (s State) Load(ctx context.Context) (map[string][]byte, error) {
	encoded, err := Get(ctx, s.store, func(tx *Tx) (string, error) { return tx.stateOf(s.tool) })
	if err != nil || encoded == noPairs {
		return nil, err
	}
	var pairs []pair
	err = json.Unmarshal([]byte(encoded), &pairs)
	values := make(map[string][]byte, len(pairs))
	for _, p := range pairs {
		values[string(p[0])] = p[1]
	}
	return values, err
}

type writerKey struct{}

// WrittenBy marks the context of a call with the version that answers it, so that a
// call which outlasts a rollback cannot save over the state that this restored.
func WrittenBy(ctx context.Context, version string) context.Context {
	return context.WithValue(ctx, writerKey{}, version)
}

// Save replaces the values, durably. See WrittenBy for when it refuses to.
func (s State) Save(ctx context.Context, values map[string][]byte) error {
	pairs := make([]pair, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, pair{[]byte(key), values[key]})
	}
	encoded, _ := json.Marshal(pairs) // bytes always encode
	return s.store.Update(ctx, func(tx *Tx) error {
		if err := tx.checkWriter(s.tool); err != nil {
			return err
		}
		return tx.setState(s.tool, string(encoded))
	})
}

func (tx *Tx) checkWriter(tool string) error {
	version, _ := tx.ctx.Value(writerKey{}).(string)
	var fenced bool
	err := tx.row(`SELECT COUNT(*) > 0 FROM fenced JOIN versions ON id = version WHERE version = $1 AND tool = $2`, version, tool).Scan(&fenced)
	if fenced {
		return fmt.Errorf("%s was rolled back, and the state restored, during this call: call again", version)
	}
	return err
}

const noPairs = "[]"

func (tx *Tx) stateOf(tool string) (encoded string, err error) {
	err = tx.row(`SELECT COALESCE((SELECT pairs FROM states WHERE tool = $1), $2)`, tool, noPairs).Scan(&encoded)
	return encoded, err
}

func (tx *Tx) setState(tool, encoded string) error {
	return tx.exec(`INSERT INTO states (tool, pairs) VALUES ($1, $2) ON CONFLICT (tool) DO UPDATE SET pairs = $2`, tool, encoded)
}
