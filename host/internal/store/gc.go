package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Garbage is what Collect freed, or would.
type Garbage struct {
	// Modules are those of rejected and unproven versions.
	Modules Pile `json:"modules"`
	// Tries are rows. What they held is among the Blobs, which nothing refers to.
	Tries     int  `json:"tries"`
	Blobs     Pile `json:"blobs"`
	Runs      Pile `json:"runs"`
	Folders   Pile `json:"folders"`
	Temporary Pile `json:"temporary"`
	Pages     Pile `json:"pages"`
}

// Pile is an amount of one kind of garbage.
type Pile struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

// Bytes is the space that all of it takes.
func (g Garbage) Bytes() int64 {
	return g.Modules.Bytes + g.Blobs.Bytes + g.Runs.Bytes + g.Folders.Bytes + g.Temporary.Bytes + g.Pages.Bytes
}

// collector is one run of Collect.
type collector struct {
	*Store
	before time.Time
	dry    bool
	act    Act
	// busy are the tools that are being improved.
	busy []string
	Garbage
}

// errDry rolls back what a dry run did in order to count.
var errDry = errors.New("a dry run")

// Collect removes what nothing needs. Modules, tries and runs go only if they are from
// before a time. It is safe beside any other use of the store, from any process, as long
// as a blob is referred to within a day of its Put. A dry run only counts.
func (s *Store) Collect(ctx context.Context, before time.Time, dry bool, act Act) (Garbage, error) {
	unlock, err := s.lock(ctx, upkeepLock)
	if err != nil {
		return Garbage{}, err
	}
	defer unlock()
	c := &collector{Store: s, before: before, dry: dry, act: act}
	for _, step := range []func(context.Context) error{c.findBusy, c.collectRecords, c.collectFiles, c.collectPages} {
		if err := step(ctx); err != nil {
			return c.Garbage, err
		}
	}
	return c.Garbage, nil
}

func (c *collector) findBusy(ctx context.Context) error {
	tools, err := Get(ctx, c.Store, func(tx *Tx) ([]string, error) { return column[string](tx, `SELECT DISTINCT tool FROM improvements`) })
	for i := 0; i < len(tools) && err == nil; i++ {
		var unlock func()
		if unlock, err = c.LockImprovement(ctx, tools[i]); unlock != nil {
			unlock()
		} else {
			c.busy = append(c.busy, tools[i])
		}
	}
	return err
}

// collectRecords commits what it gives up before any file goes, so that a crash leaves
// nothing that is needed and missing. The sweep is a write too, so that no version
// can move between the finding of what is needed and the removal of the rest.
func (c *collector) collectRecords(ctx context.Context) error {
	err := c.Update(ctx, func(tx *Tx) error {
		if err := c.giveUp(tx); err != nil || !c.dry {
			return err
		}
		return cmp.Or(c.sweep(tx), errDry)
	})
	if errors.Is(err, errDry) {
		return nil
	} else if err != nil {
		return err
	}
	return c.Update(ctx, c.sweep)
}

func (c *collector) giveUp(tx *Tx) error {
	modules, err := tx.freeModules(c.before)
	if err != nil {
		return err
	}
	if err := c.removeTries(tx); err != nil || len(modules)+c.Tries == 0 {
		return err
	}
	act := c.act
	act.Reason = fmt.Sprintf("freed modules of rejected or unproven versions: %d; tries: %d; all from before %s",
		len(modules), c.Tries, c.before.UTC().Format(time.RFC3339))
	return tx.Note("", act)
}

// removeTries spares those that are recent, were proposed or are in an archive, and all
// that those were made from.
func (c *collector) removeTries(tx *Tx) error {
	tries, err := all(tx, (*Try).columns, `SELECT `+tryColumns+` FROM tries ORDER BY number DESC`)
	if err != nil {
		return err
	}
	wanted, err := tx.namedTries()
	if err := cmp.Or(err, tx.reserveNumbers(tx, "tries")); err != nil {
		return err
	}
	for _, t := range tries { // each comes before its parent
		if wanted[t.ID] || t.Faced != "" || t.Version != "" || !t.Created.Before(c.before) || slices.Contains(c.busy, t.Tool) {
			wanted[t.Parent] = true
			continue
		}
		if err := tx.exec(`DELETE FROM tries WHERE id = $1`, t.ID); err != nil {
			return err
		}
		c.Tries++
	}
	return nil
}

// namedTries returns the IDs of those that an archive or a version names.
func (tx *Tx) namedTries() (map[string]bool, error) {
	archives, archivesErr := all(tx, func(a *Archive) []any { return []any{packedJSON(a)} }, `SELECT content FROM archives`)
	versions, versionsErr := tx.Versions("")
	named := map[string]bool{}
	for _, a := range archives {
		named[a.Sending] = true
		for _, t := range a.Tries {
			named[t.ID] = true
		}
	}
	for _, v := range versions {
		named[v.Provenance.Try] = true
	}
	return named, cmp.Or(archivesErr, versionsErr)
}

// maxBusyVacuum is the most that is rewritten while a server's writes wait for it.
const maxBusyVacuum = 256 << 20

// collectPages writes the database anew, if a tenth of it is free.
func (c *collector) collectPages(ctx context.Context) error {
	var pages, free, size int64
	err := c.db.QueryRowContext(ctx, `SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&pages, &free, &size)
	if err != nil || 10*free < pages {
		return err
	}
	if (pages-free)*size > maxBusyVacuum {
		release, err := c.Lease()
		if release == nil {
			return err
		}
		release()
	}
	if c.Pages = (Pile{int(free), free * size}); c.dry {
		return nil
	}
	if _, err := c.db.ExecContext(ctx, `VACUUM`); err != nil {
		return fmt.Errorf("cannot give back the free pages of %s: %w", c.database(), err)
	}
	_, err = c.EmptyJournal(ctx)
	return err
}
