package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/pack"
)

// Pulled is one package of a project.
type Pulled struct {
	// Ref is the reference, or a file's path from the project.
	Ref      string
	Manifest pack.Manifest
	Signer   string
	// Pin is its digest in airlock.lock, and Before is what that was, if anything.
	Pin, Before string
}

// Pull checks and pins every package of a project, and fills the cache with them.
// It moves no pin. If one package fails, the lock stays as it was.
func (r Resolver) Pull(ctx context.Context, refs []string) ([]Pulled, error) {
	pulled, _, err := r.sync(ctx, refs, nil)
	return pulled, err
}

// Update is Pull, but moves the pins of moving, which must be among refs, to what
// they name now. It drops all pins that are not of refs, and returns their names.
func (r Resolver) Update(ctx context.Context, refs, moving []string) (pulled []Pulled, dropped []string, err error) {
	keys, err := lock(r.Dir).keys(moving)
	if err != nil {
		return nil, nil, err
	}
	return r.sync(ctx, refs, keys)
}

// sync is Pull if moving is nil, and otherwise Update.
func (r Resolver) sync(ctx context.Context, refs []string, moving map[string]string) (pulled []Pulled, dropped []string, err error) {
	l := lock(r.Dir)
	wanted, err := l.keys(refs)
	if err != nil {
		return nil, nil, err
	}
	before, err := l.read()
	if err != nil {
		return nil, nil, err
	}
	after := maps.Clone(before)
	for key, ref := range moving {
		if wanted[key] == "" {
			return nil, nil, named(ref, errors.New("airlock.yaml does not name this package: write it as it is there"))
		}
		delete(after, key)
	}
	var failures []error
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		found, err := r.load(ctx, wanted[key], after[key], blobCache{dir: r.CacheDir, required: true})
		if err != nil {
			failures = append(failures, err)
			continue
		}
		after[key] = found.Pin
		pulled = append(pulled, Pulled{Ref: shown(key), Manifest: found.Manifest, Signer: found.Signer, Pin: found.Pin, Before: before[key]})
	}
	if err := errors.Join(failures...); err != nil {
		return nil, nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if moving != nil && wanted[key] == "" {
			dropped = append(dropped, shown(key))
			delete(after, key)
		}
	}
	return pulled, dropped, l.replace(before, after)
}

// keys maps the key of each ref back to it.
func (l lock) keys(refs []string) (map[string]string, error) {
	byKey := map[string]string{}
	for _, ref := range refs {
		key, err := l.key(ref)
		if err != nil {
			return nil, err
		}
		byKey[key] = ref
	}
	return byKey, nil
}

// replace makes the changes that lead from before to after. It keeps what another
// process has pinned in the meantime, and fails if that contradicts a change.
func (l lock) replace(before, after pins) error {
	if maps.Equal(before, after) { // so a project that is read-only can be pulled
		return nil
	}
	var clash error
	err := l.edit(func(now pins) {
		for key, pin := range after {
			if pin != before[key] && now[key] != before[key] && now[key] != pin {
				clash = fmt.Errorf("another process has just pinned %s: run this again", shown(key))
				return
			}
		}
		maps.DeleteFunc(now, func(key, _ string) bool { return before[key] != "" && after[key] == "" })
		for key, pin := range after {
			if pin != before[key] {
				now[key] = pin
			}
		}
	})
	return errors.Join(err, clash)
}

func shown(key string) string { return strings.TrimPrefix(key, filePrefix) }
