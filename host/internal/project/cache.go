package project

import (
	"context"

	"github.com/airlock/airlock/host/internal/store"
)

// storeCache is the store's cache, as package model wants it for replies and package
// eval for results.
type storeCache struct{ cache *store.Cache }

func (s storeCache) Get(ctx context.Context, key string) ([]byte, bool) {
	return s.cache.Get(ctx, store.Hash(key))
}

func (s storeCache) Put(ctx context.Context, key string, value []byte) {
	s.cache.Put(ctx, store.Hash(key), value)
}
