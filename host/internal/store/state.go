package store

import (
	"context"
	"encoding/json"
	"errors"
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
	encoded, err := Get(ctx, s.store, func(tx *Tx) (string, error) {
		return one(tx, func(text *string) []any { return []any{text} }, `SELECT pairs FROM states WHERE tool = $1`, s.tool)
	})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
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

// Save replaces the values, durably.
func (s State) Save(ctx context.Context, values map[string][]byte) error {
	pairs := make([]pair, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, pair{[]byte(key), values[key]})
	}
	encoded, _ := json.Marshal(pairs) // bytes always encode
	return s.store.Update(ctx, func(tx *Tx) error {
		return tx.exec(`INSERT INTO states (tool, pairs) VALUES ($1, $2) ON CONFLICT (tool) DO UPDATE SET pairs = $2`, s.tool, string(encoded))
	})
}
