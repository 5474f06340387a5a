//go:build unix

package files

import (
	"bytes"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/abi"
)

// twins sends each request to a live call and to a dry run, on equal folders.
type twins struct {
	live, dry guest
	checks    []func()
}

// thicket makes a folder with every sort of file, for thicketMounts.
func thicket(t tester) string {
	return layout(t, "outside=s", "w/a/a=text", "w/a/b/c=deep", "w/a/c -> ../b", "w/b="+strings.Repeat("0123456", 1500),
		"w/c/", "w/link -> a/b", "w/abs -> @/w/c", "w/out -> ../outside", "w/hard => outside", "w/fifo|",
		"w/p/ro/a=fixed", "w/p/rw/a=shared")
}

var (
	thicketMounts = []string{"/w+w", "/w/p/ro=w/p/ro", "/rw+w/p/rw", "/view=w", "/new+new"}
	thicketPaths  = []string{"/w/b", "/w/a", "/w/c", "/w/a/b", "/w/a/c", "/w/link", "/w", "/w/abs", "/new", "/rw", "/w/p/rw", "/view/a", "/w/p/ro", "/w/out", "/w/hard"}
)

func newTwins(t tester, q Quota) *twins {
	live, dry := thicket(t), thicket(t)
	return &twins{
		live:   begin(t, mountAll(t, live, q, thicketMounts...), false),
		dry:    begin(t, mountAll(t, dry, q, thicketMounts...), true),
		checks: []func(){unchanged(t, dry), unchanged(t, live+"/w/p/ro"), unchanged(t, live+"/outside")},
	}
}

func (tw *twins) send(r abi.FileRequest) abi.Reply {
	live, dry := roundTime(tw.live.send(r)), roundTime(tw.dry.send(r))
	if !reflect.DeepEqual(live, dry) {
		tw.live.t.Fatalf("%s %s %s (handle %d):\nlive %+v\ndry  %+v", r.Op, r.Path, r.To, r.Handle, live, dry)
	}
	return live
}

// roundTime makes all times of the last minutes equal.
func roundTime(r abi.Reply) abi.Reply {
	if time.Since(r.Info.ModTime).Abs() < 10*time.Minute {
		r.Info.ModTime = time.Unix(1, 0)
	}
	return r
}

// walk compares and visits all that is at and below a path.
func (tw *twins) walk(p string, visit func(string)) {
	kind := tw.send(abi.FileRequest{Op: abi.FileStat, Path: p, Flags: abi.NoFollow}).Info.Type
	if visit(p); kind == abi.TypeDir {
		for _, e := range tw.send(on(abi.FileList, p)).Entries {
			tw.walk(path.Join(p, e.Name), visit)
		}
	}
}

// finish compares every file and the traces, and looks for changes on the disk.
func (tw *twins) finish() {
	for _, h := range slices.Sorted(maps.Keys(tw.live.handles)) {
		tw.send(reading(h, 0, 1<<16))
		tw.send(abi.FileRequest{Op: abi.FileClose, Handle: h})
	}
	tw.walk("/", func(p string) { tw.send(reading(tw.send(opening(p, 0)).Number, 0, 1<<16)) })
	if !slices.EqualFunc(tw.live.trace.Events, tw.dry.trace.Events, func(live, dry abi.Event) bool {
		dry.Captured = false
		return live == dry
	}) {
		tw.live.t.Fatalf("the traces differ:\n%v\n%v", tw.live.trace.Events, tw.dry.trace.Events)
	}
	for _, check := range tw.checks {
		check()
	}
}

// drawRequest favours paths and handles that exist, so that most requests work.
func drawRequest(t *rapid.T, known []string, handles []int64) abi.FileRequest {
	paths := rapid.Custom(func(t *rapid.T) string {
		return path.Join(rapid.SampledFrom(known).Draw(t, "known"), rapid.SampledFrom([]string{"", "a", "", "n", "../n", "../b", "c"}).Draw(t, "name"))
	})
	numbers := rapid.OneOf(rapid.Int64Range(0, 12), rapid.Int64Range(pageSize-2, pageSize+2), rapid.Int64Range(0, 3*pageSize))
	r := abi.FileRequest{Op: rapid.SampledFrom([]abi.FileOp{
		abi.FileOpen, abi.FileWrite, abi.FileRename, abi.FileTruncate, abi.FileRead, abi.FileMkdir, abi.FileRemove, abi.FileRemoveDir,
		abi.FileOpen, abi.FileWrite, abi.FileRename, abi.FileStat, abi.FileList, abi.FileReadlink, abi.FileClose,
	}).Draw(t, "op")}
	if onHandle(r) || r.Op == abi.FileStat && rapid.Bool().Draw(t, "by handle") {
		r.Handle = rapid.SampledFrom(append(handles, 999)).Draw(t, "handle")
		r.Offset, r.Size = numbers.Draw(t, "offset"), numbers.Draw(t, "size")
		if r.Op == abi.FileWrite {
			r.Offset, r.Data = r.Offset-1, bytes.Repeat([]byte{rapid.ByteRange('a', 'z').Draw(t, "byte")}, int(r.Size))
		}
		return r
	}
	r.Path = paths.Draw(t, "path")
	r.Flags = rapid.SampledFrom([]abi.OpenFlags{
		create, abi.OpenWrite, 0, create | abi.OpenTruncate, create | abi.OpenExclusive, abi.OpenCreate, abi.OpenDir, abi.NoFollow,
	}).Draw(t, "flags")
	if r.Op == abi.FileRename {
		r.To = paths.Draw(t, "to")
	}
	return r
}

func TestDryRunCannotBeToldFromLive(t *testing.T) {
	worked := map[abi.FileOp]int{}
	rapid.Check(t, func(t *rapid.T) {
		tw := newTwins(t, rapid.SampledFrom([]Quota{roomy, {Bytes: 20_000, Files: 4}}).Draw(t, "quota"))
		known := slices.Clone(thicketPaths)
		tw.send(opening("/w/b", abi.OpenWrite))
		for range 120 {
			r := drawRequest(t, known, slices.Sorted(maps.Keys(tw.live.handles)))
			if reply := tw.send(r); reply.Errno != 0 || reply.Stop != nil {
				continue
			}
			worked[r.Op]++
			switch r.Op {
			case abi.FileRename:
				known = slices.Insert(known, 0, r.To)
			case abi.FileMkdir:
				known = slices.Insert(known, 0, r.Path)
			}
		}
		tw.finish()
	})
	if len(worked) < 12 {
		t.Errorf("some operations never succeeded: %v", worked)
	}
	t.Log(worked)
}

func FuzzRequest(f *testing.F) {
	f.Add("open", "/w/link/c", "", uint8(create|abi.OpenTruncate), int64(0), int64(0), int64(0), []byte{})
	f.Add("rename", "/w/a", "/w/c", uint8(0), int64(0), int64(0), int64(0), []byte{})
	f.Add("write", "", "", uint8(0), int64(1), int64(-1), int64(0), []byte("x"))
	f.Add("read", "/w/../outside", "", uint8(0), int64(1), int64(1<<62), int64(1<<20), []byte{})
	f.Fuzz(func(t *testing.T, op, from, to string, flags uint8, handle, offset, size int64, data []byte) {
		tw := newTwins(t, roomy)
		tw.send(opening("/w/b", abi.OpenWrite))
		tw.send(abi.FileRequest{
			Op: abi.FileOp(op), Path: from, To: to, Flags: abi.OpenFlags(flags), Handle: handle, Offset: offset, Size: size, Data: data,
		})
		tw.finish()
	})
}

func TestDryRunsDoNotShareChanges(t *testing.T) {
	m := mountAll(t, layout(t, "f=old"), roomy, "/m+.")
	begin(t, m, true).put("/m/f", "new")
	begin(t, m, true).wantText("/m/f", "old")
}

func TestOverlayMemoryIsBounded(t *testing.T) {
	const size = 1 << 30
	dir := layout(t, "big=")
	must(t, os.Truncate(dir+"/big", size))
	g := begin(t, mountAll(t, dir, roomy, "/m+."), true)
	h := g.ok(opening("/m/big", abi.OpenWrite)).Number
	if end := g.ok(writing(h, abi.AtEnd, "x")).Number; end != size+1 || g.overlay.pages != 1 {
		t.Errorf("an append ended at %d and took %d pages", end, g.overlay.pages)
	}
	for offset := int64(0); offset < size && g.Do(writing(h, offset, "x")).Stop == nil; {
		offset += pageSize
	}
	if held := g.overlay.pages * pageSize; held > 66<<20 {
		t.Errorf("strewn writes took %d bytes", held)
	}

	g.ok(renaming("/m/big", "/m/x"))
	g.ok(renaming("/m/x", "/m/y"))
	if names := g.overlay.tops[g.mounts.folders[0]].children; len(names) != 2 {
		t.Errorf("renames left the names %v", names)
	}
}
