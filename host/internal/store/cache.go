package store

import (
	"context"
	"database/sql"
	"maps"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	maxCache      = 512 << 20 // bytes, past which the oldest quarter goes
	maxCacheValue = 4 << 20

	// Values wait in memory, to share a transaction, until there are so many bytes
	// of them or the last write is so long ago.
	cacheBatch = 1 << 20
	cacheDelay = time.Second
)

// Cache keeps values that can be made again, in a database of its own that may
// be deleted at any time. It never fails: what it cannot read is a miss, and what
// it cannot write is dropped. It is safe for concurrent use.
type Cache struct {
	path  string
	limit int64

	mu      sync.Mutex
	opened  bool
	db      *sql.DB // nil if it cannot be opened
	get     *sql.Stmt
	pending map[Hash][]byte
	size    int // of pending
	written time.Time
}

// Cache returns the store's cache. Its file is made on first use.
func (s *Store) Cache() *Cache { return &s.cache }

// Get returns the value last put under key. The caller must not change it.
func (c *Cache) Get(ctx context.Context, key Hash) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.pending[key]
	if ok || !c.open(ctx) {
		return value, ok
	}
	// A context that can end would cost a goroutine for each row.
	err := c.get.QueryRowContext(context.WithoutCancel(ctx), string(key)).Scan(&value)
	c.discardIfDamaged(err)
	return value, err == nil
}

// Put keeps a value of up to 4 MiB, which the caller must not change afterwards.
// Other processes see it after Flush or the store's Close, if not sooner.
func (c *Cache) Put(ctx context.Context, key Hash, value []byte) {
	if len(value) > maxCacheValue {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil {
		c.pending = map[Hash][]byte{}
	}
	c.pending[key] = value
	if c.size += len(key) + len(value); c.size >= cacheBatch || time.Since(c.written) >= cacheDelay {
		c.flush(ctx)
	}
}

// Flush writes what Put has held back.
func (c *Cache) Flush(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush(ctx)
}

func (c *Cache) flush(ctx context.Context) {
	ctx = context.WithoutCancel(ctx) // an interrupted run keeps what it has paid for
	if len(c.pending) > 0 && c.open(ctx) {
		c.discardIfDamaged(c.write(ctx))
	}
	c.pending, c.size, c.written = nil, 0, time.Now()
}

func (c *Cache) write(ctx context.Context) error {
	tx, err := c.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit
	insert, err := tx.PrepareContext(ctx, `REPLACE INTO entries (key, value) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, key := range slices.Sorted(maps.Keys(c.pending)) { // which visits each page of the index once
		if _, err := insert.ExecContext(ctx, string(key), c.pending[key]); err != nil {
			return err
		}
	}
	var used int64
	err = tx.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used)
	if err == nil && used > c.limit {
		_, err = tx.ExecContext(ctx, `DELETE FROM entries WHERE id IN
			(SELECT id FROM entries ORDER BY id LIMIT (SELECT count(*) / 4 + 1 FROM entries))`)
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

// open reports whether there is a database to use.
func (c *Cache) open(ctx context.Context) bool {
	if !c.opened {
		c.opened = true
		if err := c.connect(context.WithoutCancel(ctx)); err != nil {
			c.disconnect()
			c.discardIfDamaged(err)
		}
	}
	return c.db != nil
}

func (c *Cache) connect(ctx context.Context) (err error) {
	settings := url.Values{
		"_busy_timeout": {"5000"},
		"_synchronous":  {"OFF"}, // a power cut may cost the whole cache
		"_pragma":       {"journal_mode(wal)", "cache_size(-32768)"},
		"_txlock":       {"immediate"},
	}
	if c.db, err = sql.Open("sqlite", address(c.path, settings)); err != nil {
		return err
	}
	c.db.SetMaxOpenConns(1)
	_, err = c.db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value BLOB)`)
	if err == nil {
		c.get, err = c.db.PrepareContext(ctx, `SELECT value FROM entries WHERE key = ?`)
	}
	return err
}

func (c *Cache) disconnect() {
	if c.db != nil {
		c.db.Close()
		c.db = nil
	}
}

// discardIfDamaged makes the next use start a new database, if err says that this one is beyond use.
func (c *Cache) discardIfDamaged(err error) {
	if !isCorruption(err) {
		return
	}
	c.disconnect()
	_, _ = os.Remove(c.path+"-wal"), os.Remove(c.path+"-shm") // SQLite may have removed them
	c.opened = os.Remove(c.path) != nil
}

func (c *Cache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush(context.Background())
	c.disconnect()
	c.opened = true // for good
}
