package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func cached(t *testing.T, s *Store, key Hash) string {
	value, ok := s.Cache().Get(t.Context(), key)
	if !ok {
		return "missing"
	}
	return string(value)
}

func TestCacheIsSharedAndLasts(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for w := range 4 {
		s := open(t, dir)
		writers.Go(func() {
			for i := range 100 {
				key := Hash(fmt.Sprint(w, "/", i))
				s.Cache().Put(t.Context(), key, []byte("old"))
				s.Cache().Put(t.Context(), key, []byte(key))
				if got := cached(t, s, key); got != string(key) {
					t.Errorf("its writer finds %s under %s", got, key)
				}
			}
			s.Close()
		})
	}
	writers.Wait()
	s := open(t, dir)
	for key, want := range map[Hash]string{"0/99": "0/99", "1/99": "1/99", "2/99": "2/99", "3/99": "3/99", "4/0": "missing"} {
		if got := cached(t, s, key); got != want {
			t.Errorf("%s holds %s", key, got)
		}
	}
}

func TestCacheForgetsTheOldest(t *testing.T) {
	s := open(t, t.TempDir())
	s.cache.limit = 4 * cacheBatch
	value := bytes.Repeat([]byte("x"), cacheBatch/16)
	for i := range 256 {
		s.Cache().Put(t.Context(), Hash(fmt.Sprint(i)), value)
	}
	s.Cache().Put(t.Context(), "huge", make([]byte, maxCacheValue+1))
	s.Cache().Flush(t.Context())
	if cached(t, s, "0") != "missing" || cached(t, s, "255") != string(value) || cached(t, s, "huge") != "missing" {
		t.Error("it kept the wrong values")
	}
	s.Close()
	if info, err := os.Stat(s.cache.path); err != nil || info.Size() > s.cache.limit+2*cacheBatch {
		t.Errorf("the file: %+v, %v", info, err)
	}
}

func TestADamagedCacheStartsOver(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "cache.db"), bytes.Repeat([]byte("junk"), 2000), 0o600); err != nil {
		t.Fatal(err)
	}
	s := open(t, dir)
	before := cached(t, s, "k")
	s.Cache().Put(t.Context(), "k", []byte("v"))
	s.Close()
	if after := cached(t, open(t, dir), "k"); before != "missing" || after != "v" {
		t.Errorf("got %s, and then %s", before, after)
	}
}
