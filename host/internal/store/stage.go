package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stagingFolder is inside the store, so that files can be linked and renamed between the two.
const stagingFolder = "staging"

// Staged is a whole store that has been checked, on its way into a backup or out of one.
type Staged struct {
	Contents
	store  *Store // the staged one
	home   string // the folder of the store that it is staged in
	unlock func()
}

// Contents describe a staged store.
type Contents struct {
	Format   int   `json:"store_format"`
	Versions int   `json:"versions"`
	Entries  int64 `json:"entries"`
	Head     Hash  `json:"head"`
}

// Stage has fill put a store in an empty folder, and checks and upgrades that. Dir is the
// project's own store, which need not exist or work. Until Close, no other backup,
// restore or Collect runs there.
func Stage(ctx context.Context, dir string, fill func(into string) error) (_ *Staged, err error) {
	home, err := connect(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer home.Close()
	staged := &Staged{home: home.dir}
	if staged.unlock, err = home.lock(ctx, upkeepLock); err != nil {
		return nil, err
	}
	if err := staged.fill(ctx, fill); err != nil {
		return nil, errors.Join(err, staged.Close())
	}
	return staged, nil
}

func (s *Staged) fill(ctx context.Context, fill func(into string) error) (err error) {
	if err := cmp.Or(os.RemoveAll(s.Dir()), os.Mkdir(s.Dir(), 0o700)); err != nil {
		return err
	}
	if err := fill(s.Dir()); err != nil {
		return err
	}
	if s.store, err = connect(ctx, s.Dir()); err != nil {
		return err
	}
	if err := s.check(ctx); err != nil {
		if ctx.Err() != nil || hasCode(err, machineFaults...) {
			return err
		}
		return unsound{strings.ReplaceAll(err.Error(), s.Dir()+string(filepath.Separator), "")}
	}
	return nil
}

// Dir is the staged store's folder.
func (s *Staged) Dir() string { return filepath.Join(s.home, stagingFolder) }

// Close removes the staged store.
func (s *Staged) Close() error {
	defer s.unlock()
	if s.store != nil {
		s.store.Close() // nothing in it is to last
	}
	return os.RemoveAll(s.Dir())
}

// unsound is the error of a staged store that fails a check.
type unsound struct{ problem string }

func (u unsound) Error() string { return u.problem }
func (unsound) Unwrap() error   { return ErrDamaged }

// check looks at the database before it runs any statement that a trigger could hijack.
func (s *Staged) check(ctx context.Context) error {
	if err := s.store.View(ctx, (*Tx).checkDatabase); err != nil {
		return err
	}
	if err := s.store.prepare(ctx); err != nil {
		return err
	}
	v, err := s.store.Verify(ctx, "")
	if err != nil {
		return err
	} else if !v.OK {
		return firstOf(v.Problems)
	}
	s.Contents = Contents{Format: len(migrations), Entries: v.Entries, Head: v.Head}
	return s.store.View(ctx, func(tx *Tx) error {
		return cmp.Or(tx.checkLive(), s.store.checkNames(tx), tx.row(`SELECT COUNT(*) FROM versions`).Scan(&s.Versions))
	})
}

func firstOf(problems []string) error {
	if len(problems) > 1 {
		return fmt.Errorf("%s (and %d more)", problems[0], len(problems)-1)
	}
	return errors.New(problems[0])
}

func (tx *Tx) checkDatabase() error {
	format, err := tx.format()
	if err != nil {
		return err
	} else if format == 0 {
		return errors.New("its database is not a store's")
	}
	got, gotErr := tx.schema()
	want, wantErr := schemaOf(tx.ctx, format)
	if err := cmp.Or(gotErr, wantErr); err != nil {
		return err
	}
	for _, object := range want {
		if !slices.Contains(got, object) {
			return fmt.Errorf("its database lacks the %s %s, or has another", object.kind, object.name)
		}
	}
	for _, object := range got {
		if object.code != "" && !slices.Contains(want, object) {
			return fmt.Errorf("its database has the %s %.60q, which is not Airlock's", object.kind, object.name)
		}
	}
	problems, err := column[string](tx, `SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'`)
	if err != nil || len(problems) == 0 {
		return err
	}
	return fmt.Errorf("its database is corrupt: %w", firstOf(problems))
}

// schemaObject is a table, index, trigger or view. Only the last two have code.
type schemaObject struct{ kind, name, code string }

func (tx *Tx) schema() ([]schemaObject, error) {
	return all(tx, func(o *schemaObject) []any { return []any{&o.kind, &o.name, &o.code} },
		`SELECT type, name, CASE WHEN type IN ('trigger', 'view') THEN sql ELSE '' END FROM sqlite_schema WHERE sql IS NOT NULL`)
}

func schemaOf(ctx context.Context, format int) ([]schemaObject, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return Get(ctx, &Store{db: db}, func(tx *Tx) ([]schemaObject, error) {
		if err := tx.exec(strings.Join(migrations[:format], "\n")); err != nil {
			return nil, err
		}
		return tx.schema()
	})
}

// checkLive requires one live version of each tool that has had any, and that the table of tools names it.
func (tx *Tx) checkLive() error {
	tools, err := column[string](tx, `SELECT tool FROM versions WHERE state IN ('live', 'retired') UNION SELECT name FROM tools
		EXCEPT SELECT tool FROM versions LEFT JOIN tools ON name = tool WHERE versions.state = 'live' GROUP BY tool HAVING COUNT(*) = 1 AND MAX(id) = MAX(live)`)
	if len(tools) > 0 {
		return fmt.Errorf("%.60q does not have exactly one live version", tools[0])
	}
	return err
}

// checkNames requires that no name in the database leads out of the store, and that its kept folders are there.
func (s *Store) checkNames(tx *Tx) error {
	blobs, blobsErr := tx.neededBlobs()
	for hash := range blobs {
		if !hash.valid() {
			return fmt.Errorf("%.80q is not the name of a blob", hash)
		}
	}
	folders, foldersErr := tx.neededFolders()
	for _, name := range folders {
		if !isFolderName(name) {
			return fmt.Errorf("%.80q is not the name of a kept folder", name)
		}
		if info, err := os.Lstat(filepath.Join(s.KeptDir(), name)); err != nil || !info.IsDir() {
			return fmt.Errorf("the kept folder %.80q is missing", name)
		}
	}
	return cmp.Or(blobsErr, foldersErr)
}

func isFolderName(name string) bool {
	return filepath.IsLocal(name) && name != "." && name == filepath.Base(name)
}
