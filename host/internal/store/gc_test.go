package store

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
)

func collect(t *testing.T, s *Store, dry bool) Garbage {
	return must(s.Collect(t.Context(), time.Now(), dry, by("gc")))
}

func reopen(t *testing.T, s *Store) *Store {
	check(s.Close())
	return open(t, s.dir)
}

func makeOld(paths ...string) {
	for _, path := range paths {
		check(os.Chtimes(path, time.Time{}, time.Now().Add(-2*abandoned)))
	}
}

// testdata/columns.txt has a line for each table, with the columns of text that hold no blob's hash.
func TestCollectKnowsEveryColumn(t *testing.T) {
	plain := map[string][]string{}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/columns.txt")))) {
		table, columns, _ := strings.Cut(line, ":")
		plain[table] = strings.Fields(columns)
	}
	check(open(t, t.TempDir()).View(t.Context(), func(tx *Tx) error {
		for _, table := range must(column[string](tx, `SELECT name FROM sqlite_schema WHERE type = 'table'`)) {
			for _, name := range must(column[string](tx, `SELECT name FROM pragma_table_info($1) WHERE type IN ('TEXT', 'BLOB', '')`, table)) {
				if !slices.Contains(plain[table], name) && !slices.Contains(blobColumns[table], name) {
					t.Errorf("if %s.%s can hold a blob's hash, add it to blobColumns, or gc will remove the blob; if not, add it to testdata/columns.txt", table, name)
				}
			}
		}
		return nil
	}))
}

// This finds a hash inside a column of JSON too.
func TestCollectKeepsEveryBlobThatAStoreNames(t *testing.T) {
	s := fullStore(t)
	database := string(must(os.ReadFile(filepath.Join(copyOf(t, s), DatabaseFile))))
	before := filesIn(s.blobsDir())
	makeOld(slices.Collect(maps.Keys(before))...)
	must(s.Collect(t.Context(), time.Time{}, false, by("gc")))
	for path := range before {
		hash, isBlob := BlobIn(filepath.Base(path))
		if _, err := s.Blob(hash); isBlob && err != nil && strings.Contains(database, string(hash)) {
			t.Error(err)
		}
	}
}

func TestCollect(t *testing.T) {
	s := open(t, t.TempDir())
	var versions []Version
	for _, state := range []gate.State{gate.Live, gate.Retired, gate.Review, gate.Shadow, gate.Canary, gate.Evaluating, gate.Rejected, gate.Unproven} {
		versions = append(versions, add(s, "t", state, string(state)))
	}
	add(s, "t", gate.Rejected, "retired") // which shares its module
	must(s.Put([]byte("an orphan")))
	for range 2 {
		must(s.SaveRun(func(io.Writer) error { return nil }))
	}
	for _, folder := range []string{"kept/named", "kept/stale", "kept/new", stagingFolder} {
		check(os.MkdirAll(filepath.Join(s.dir, folder), 0o700))
	}
	makeOld(filepath.Join(s.KeptDir(), "named"), filepath.Join(s.KeptDir(), "stale"))
	check(update(s, func(tx *Tx) error {
		for i, parent := range []string{"v1", "t1", "v1"} {
			source := fmt.Sprint("try ", i)
			check(tx.AddTry(&Try{Tool: "t", Parent: parent, Created: noon, Source: must(s.Put([]byte(source)))}))
		}
		return errors.Join(tx.Keep(versions[1], versions[0], noon, "named"), tx.SaveArchive("t", "score", Archive{Tries: []Archived{{ID: "t2"}}}))
	}))
	s = reopen(t, s)

	if young := must(s.Collect(t.Context(), noon, true, by("gc"))); young.Modules.Count+young.Tries+young.Runs.Count > 0 {
		t.Errorf("it would free what is too young: %+v", young)
	}
	blobs, revision := filesIn(s.blobsDir()), must(s.Revision(t.Context()))
	dry := collect(t, s, true)
	if !maps.Equal(blobs, filesIn(s.blobsDir())) || revision != must(s.Revision(t.Context())) {
		t.Error("a dry run changed the store")
	}
	g := collect(t, s, false)
	if got := []int{g.Modules.Count, g.Tries, g.Blobs.Count, g.Runs.Count, g.Folders.Count, g.Temporary.Count}; g != dry || !slices.Equal(got, []int{2, 1, 2, 1, 1, 1}) {
		t.Errorf("it freed %+v, and said %+v", g, dry)
	}
	for _, v := range versions {
		_, err := s.Blob(v.Module)
		if gone := v.State == gate.Rejected || v.State == gate.Unproven; gone != errors.Is(err, ErrFreed) || !gone && err != nil {
			t.Errorf("the module of the %s version: %v", v.State, err)
		}
	}
	try := Try{Tool: "t"}
	if check(update(s, func(tx *Tx) error { return tx.AddTry(&try) })); try.ID != "t4" {
		t.Errorf("the next try is %s", try.ID)
	}
	wantVerified(t, s)
	check(must(stageFrom(s.dir, s.dir)).Close())

	// A freed module is missed again once its version matters.
	versions[7].State = gate.Review
	check(update(s, func(tx *Tx) error { return tx.Save(versions[7], by("override")) }))
	if must(s.Verify(t.Context(), "")).OK {
		t.Error("a waiting version has no module, and the store verifies")
	}
}

func TestCollectSparesWhatIsAboutToBeReferredTo(t *testing.T) {
	s := open(t, t.TempDir())
	collector := open(t, s.dir)
	again, orphan := must(s.Put([]byte("put again"))), must(s.Put([]byte("left")))
	makeOld(s.blobPath(again), s.blobPath(orphan))
	fresh := must(s.Put([]byte("fresh")))
	must(s.Put([]byte("put again")))
	if g := collect(t, collector, false); g.Blobs.Count != 1 {
		t.Errorf("it freed %+v", g)
	}
	must(s.Blob(again))
	must(s.Blob(fresh))
}

func TestCollectGivesBackFreePages(t *testing.T) {
	s := open(t, t.TempDir())
	must(s.db.Exec(`INSERT INTO states VALUES ('t', zeroblob(2000000)); DELETE FROM states`))
	if g := collect(t, s, false); g.Pages.Bytes < 1_900_000 || sizeOf(s.dir) > 1_000_000 {
		t.Errorf("it freed %+v, and the store takes %d", g, sizeOf(s.dir))
	}
}
