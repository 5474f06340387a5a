package model

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
)

// Cache keeps replies by their request. It may forget them at any time.
type Cache interface {
	Get(ctx context.Context, key string) ([]byte, bool)
	Put(ctx context.Context, key string, value []byte)
}

type devKey struct{}

// OnDev returns a context whose replies are cached apart from all others. A proposer can
// have any question asked on a dev case, and sees whether that cost anything. With one
// cache, that would tell it what was asked on hidden cases and real calls.
func OnDev(ctx context.Context) context.Context { return context.WithValue(ctx, devKey{}, true) }

func cacheKey(ctx context.Context, url string, body []byte) string {
	shelf := "model"
	if ctx.Value(devKey{}) != nil {
		shelf = "dev model"
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", shelf, url, body)))
}

// lookUp and keep do nothing for an empty key.
func (r *Run) lookUp(ctx context.Context, key string) ([]byte, bool) {
	if r.Cache == nil || r.Refresh || key == "" {
		return nil, false
	}
	noteUse(ctx, key)
	return r.Cache.Get(ctx, key)
}

func (r *Run) keep(ctx context.Context, key string, value []byte) {
	if r.Cache != nil && key != "" {
		noteUse(ctx, key)
		r.Cache.Put(ctx, key, value)
	}
}

// uses lists the cache's keys that were used under one context.
type uses struct {
	mu   sync.Mutex
	keys []string
}

type usesKey struct{}

func noteUse(ctx context.Context, key string) {
	if u, ok := ctx.Value(usesKey{}).(*uses); ok {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.keys = append(u.keys, key)
	}
}

// Revocable returns a context, and a function that takes the replies given under
// it out of the cache. Only a plugin can tell that a whole reply is of no use, as
// with a verdict that does not parse, and the next run should then ask again.
func Revocable(ctx context.Context) (_ context.Context, revoke func()) {
	run := RunOf(ctx)
	if run == nil || run.Cache == nil {
		return ctx, func() {}
	}
	u := new(uses)
	return context.WithValue(ctx, usesKey{}, u), func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		for _, key := range u.keys {
			run.Cache.Put(ctx, key, []byte{})
		}
	}
}
