package registry

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/airlock/airlock/host/internal/pack"
)

func TestAChangedFileIsRefusedUntilItIsAccepted(t *testing.T) {
	r := newResolver(t)
	a, b := filepath.Join(r.Dir, "a b.airpkg"), filepath.Join(r.Dir, "b.airpkg")
	wantVersion(t, r, write(b, newFile("1").Data), "1")
	wantVersion(t, r, write(a, newFile("1").Data), "1")
	one, two := pack.Digest(newFile("1").Data), pack.Digest(newFile("2").Data)
	wantLock := func(digestOfA string) {
		t.Helper()
		want := lockHeader + "file:a b.airpkg " + digestOfA + "\nfile:b.airpkg " + one + "\n"
		if got := string(must(os.ReadFile(lock(r.Dir).path()))); got != want {
			t.Errorf("the lock is\n%swant\n%s", got, want)
		}
	}
	wantLock(one)

	wantRefused(t, r, write(a, newFile("2").Data), one, two, "run airlock pull --update "+a)
	both := []string{a, b}
	more := []string{a, b, filepath.Join(r.Dir, "absent.airpkg")}
	_, _, err := r.Update(t.Context(), more, more)
	wantError(t, err, "absent.airpkg: ")
	_, _, err = r.Update(t.Context(), both[1:], both[:1])
	wantError(t, err, "does not name this package")
	_, err = r.Pull(t.Context(), more)
	wantError(t, err, "has changed", "absent.airpkg: ")
	wantLock(one)

	if _, _, err := r.Update(t.Context(), both, both[:1]); err != nil {
		t.Fatal(err)
	}
	wantLock(two)
	wantVersion(t, r, a, "2")
}

func TestFilesThatAreRefused(t *testing.T) {
	r := newResolver(t)
	huge := write(filepath.Join(r.Dir, "huge.airpkg"), nil)
	must(0, os.Truncate(huge, pack.MaxSize+1))
	wantRefused(t, r, huge, "huge.airpkg: the package is over the limit of 72 MiB")
	wantRefused(t, r, r.Dir, "not a regular file")
	wantRefused(t, r, filepath.Join(r.Dir, "a\nb.airpkg"), "rename it")
}

func TestTheLockIsReadAsPeopleSaveIt(t *testing.T) {
	l := lock(t.TempDir())
	want := pins{"file:a b.airpkg": someDigest, "oci://example.com/a:1": someDigest}
	text := string(want.marshal())
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		strings.ReplaceAll(strings.TrimSpace(text), "\n", " \n\n\t"),
		text + text,
	} {
		write(l.path(), []byte(saved))
		if got, err := l.read(); !maps.Equal(got, want) {
			t.Errorf("%q gave %v, %v", saved, got, err)
		}
	}
	for more, cause := range map[string]string{
		"<<<<<<< HEAD\n":                                  "airlock.lock:5: a merge conflict",
		"oci://example.com/b:1 sha256:12\n":               "airlock.lock:5: want oci://",
		"oci://example.com/a:1 " + pack.Digest([]byte{1}): `airlock.lock:5: "oci://example.com/a:1" is pinned twice`,
	} {
		write(l.path(), []byte(text+more))
		wantError(t, l.edit(func(p pins) { clear(p) }), cause)
		if got := string(must(os.ReadFile(l.path()))); got != text+more {
			t.Errorf("a faulty lock was overwritten with %q", got)
		}
	}
}

func TestAPullKeepsWhatOthersPinMeanwhile(t *testing.T) {
	l, other := lock(t.TempDir()), pack.Digest([]byte{1})
	write(l.path(), pins{"file:theirs": other}.marshal())
	must(0, l.replace(pins{}, pins{"file:ours": someDigest}))
	wantError(t, l.replace(pins{}, pins{"file:theirs": someDigest}), "another process has just pinned theirs")
	if got := must(l.read()); !maps.Equal(got, pins{"file:theirs": other, "file:ours": someDigest}) {
		t.Errorf("the lock has %v", got)
	}
}

func TestProcessesLoseNoPin(t *testing.T) {
	const processes, each, variable = 4, 8, "AIRLOCK_TEST_PIN_IN"
	data := newFile("1").Data
	var all sync.WaitGroup
	if dir := os.Getenv(variable); dir != "" {
		for i := range each {
			all.Go(func() {
				must(Resolver{Dir: dir}.Open(t.Context(), write(filepath.Join(dir, fmt.Sprint(os.Getpid(), "-", i, pack.Ext)), data)))
			})
		}
		all.Wait()
		return
	}
	dir := t.TempDir()
	t.Setenv(variable, dir)
	for range processes {
		all.Go(func() {
			if out, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	all.Wait()
	if got := must(lock(dir).read()); len(got) != processes*each {
		t.Errorf("%d pins are left of %d", len(got), processes*each)
	}
}

func FuzzLock(f *testing.F) {
	f.Add(pins{"file:a b.airpkg": someDigest, "oci://example.com/a:1": someDigest}.marshal())
	f.Fuzz(func(t *testing.T, text []byte) {
		first, err := parsePins(LockFile, text)
		if err != nil {
			return
		}
		if again, err := parsePins(LockFile, first.marshal()); !maps.Equal(first, again) {
			t.Errorf("%v was read back as %v, %v", first, again, err)
		}
	})
}
