// Package access says who a request is from, by its bearer token.
package access

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

// Role is what a token's holder may do.
type Role string

// The roles.
const (
	Caller   Role = "caller"
	Proposer Role = "proposer"
	Reviewer Role = "reviewer"
)

// Roles lists them.
var Roles = []Role{Caller, Proposer, Reviewer}

// Includes reports whether r may do all that other may. Every role may call, and an
// unknown one may do nothing. A reviewer is no proposer: who judges does not propose.
func (r Role) Includes(other Role) bool {
	return slices.Contains(Roles, r) && (other == r || other == Caller)
}

// Identity is who makes a request. Budgets and records go by its Name.
type Identity struct {
	Name string
	Role Role
}

// NewSecret returns a token's secret, and the hash to store. It has 130 random
// bits, so a fast hash with no salt is enough.
func NewSecret() (secret string, hash store.Hash) {
	secret = "airlock_" + rand.Text()
	return secret, store.HashOf([]byte(secret))
}

// Keyring is a store's tokens, in memory. The zero value admits nobody. It is
// safe for concurrent use.
type Keyring struct {
	mu   sync.RWMutex
	open bool
	keys map[store.Hash]*key
}

type key struct {
	Identity
	valid  context.Context
	revoke context.CancelFunc
}

// Load reads the tokens again, and ends the requests of those that were revoked.
func (k *Keyring) Load(ctx context.Context, s *store.Store) error {
	tokens, err := store.Get(ctx, s, (*store.Tx).Tokens)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	before := k.keys
	k.open, k.keys = len(tokens) == 0, map[store.Hash]*key{}
	for _, t := range tokens {
		if held, ok := before[t.Hash]; ok && !t.Revoked {
			k.keys[t.Hash] = held
		} else if !t.Revoked {
			k.keys[t.Hash] = newKey(t)
		}
	}
	for hash, held := range before {
		if k.keys[hash] == nil {
			held.revoke()
		}
	}
	return nil
}

func newKey(t store.Token) *key {
	k := &key{Identity: Identity{t.Name, Role(t.Role)}}
	if t.Expires.IsZero() {
		k.valid, k.revoke = context.WithCancel(context.Background())
	} else {
		k.valid, k.revoke = context.WithDeadline(context.Background(), t.Expires)
	}
	return k
}

// Open reports whether the store has never had a token. Revoking the last one
// does not open it again.
func (k *Keyring) Open() bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.open
}

// ErrUnknown is the one answer to a secret that is wrong, expired or revoked.
var ErrUnknown = errors.New("the token is unknown, expired or revoked")

// Check returns whose a secret is, and a context that ends when it no longer holds.
func (k *Keyring) Check(secret string) (who Identity, valid context.Context, err error) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	held, ok := k.keys[store.HashOf([]byte(secret))]
	if !ok || held.valid.Err() != nil || !held.Role.Includes(Caller) {
		return Identity{}, nil, ErrUnknown
	}
	return held.Identity, held.valid, nil
}

// Usable reports whether a token works at this time.
func Usable(t store.Token, now time.Time) bool {
	return !t.Revoked && (t.Expires.IsZero() || now.Before(t.Expires))
}
