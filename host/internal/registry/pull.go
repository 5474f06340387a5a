package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Pulled is one package of a project.
type Pulled struct {
	// Ref is the reference, or a file's path from the project.
	Ref     string `json:"ref"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Signer  string `json:"signer,omitempty"`
	// Pin is its digest in airlock.lock, and Before is what that was, if anything.
	Pin    string `json:"pin"`
	Before string `json:"before,omitempty"`
}

// Pull checks and pins every package of a project, and fills the cache with them.
// It moves no pin. If one package fails, the lock stays as it was.
func (r Resolver) Pull(ctx context.Context, refs []string) ([]Pulled, error) {
	l := lock(r.Dir)
	before, err := l.read()
	if err != nil {
		return nil, err
	}
	after := maps.Clone(before)
	pulled, err := r.pullInto(ctx, after, before, refs)
	if err != nil {
		return nil, err
	}
	return pulled, l.replace(before, after)
}

// Update is Pull for moving, which must be among a project's refs, but pins what they
// name now. It drops all pins that are not of refs, and returns their names.
func (r Resolver) Update(ctx context.Context, refs, moving []string) (pulled []Pulled, dropped []string, err error) {
	l := lock(r.Dir)
	used, usedErr := l.keys(refs)
	moved, movedErr := l.keys(moving)
	before, err := l.read()
	if err := cmp.Or(usedErr, movedErr, err); err != nil {
		return nil, nil, err
	}
	for key, ref := range moved {
		if used[key] == "" {
			return nil, nil, named(ref, errors.New("airlock.yaml does not name this package: write it as it is there"))
		}
	}
	after := pins{}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if used[key] == "" {
			dropped = append(dropped, shown(key))
		} else if moved[key] == "" {
			after[key] = before[key]
		}
	}
	if pulled, err = r.pullInto(ctx, after, before, moving); err != nil {
		return nil, nil, err
	}
	return pulled, dropped, l.replace(before, after)
}

// pullInto holds refs to the pins in after, and adds those that are missing. It
// reports every package that fails.
func (r Resolver) pullInto(ctx context.Context, after, before pins, refs []string) (pulled []Pulled, err error) {
	byKey, err := lock(r.Dir).keys(refs)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		found, failure := r.load(ctx, byKey[key], after[key], blobCache{dir: r.CacheDir, required: true})
		if failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		after[key] = found.Pin
		pulled = append(pulled, Pulled{
			Ref: shown(key), Name: found.Manifest.Name, Version: found.Manifest.Version,
			Signer: found.Signer, Pin: found.Pin, Before: before[key],
		})
	}
	return pulled, err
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
