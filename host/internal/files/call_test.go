//go:build unix

package files

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/trace"
)

func TestOrdinaryErrorsAreFailuresNotDenials(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "f=x", "d/f=x", "empty/")
		defer unchanged(t, dir)()
		g := begin(t, mountAll(t, dir, roomy, "/+."), dryRun)
		for want, requests := range map[abi.Errno][]abi.FileRequest{
			abi.ENOENT: {
				opening("/no", 0), opening("/no/f", create), on(abi.FileStat, "/no"), on(abi.FileList, "/no"),
				on(abi.FileMkdir, "/no/d"), on(abi.FileRemove, "/no"), renaming("/no", "/g"), renaming("/f", "/no/g"),
			},
			abi.EEXIST:    {opening("/f", create|abi.OpenExclusive), on(abi.FileMkdir, "/f"), on(abi.FileMkdir, "/d")},
			abi.EISDIR:    {opening("/d", abi.OpenWrite), on(abi.FileRemove, "/empty"), renaming("/f", "/empty")},
			abi.ENOTDIR:   {opening("/f", abi.OpenDir), opening("/f/g", create), on(abi.FileRemoveDir, "/f"), renaming("/d", "/f")},
			abi.ENOTEMPTY: {on(abi.FileRemoveDir, "/d"), renaming("/empty", "/d")},
			abi.EINVAL:    {renaming("/d", "/d/in"), on(abi.FileReadlink, "/f")},
			abi.EBUSY:     {on(abi.FileRemoveDir, "/"), renaming("/", "/g")},
		} {
			for _, r := range requests {
				g.trace.Events = nil
				g.expect(r, want, "")
				failed := []abi.Event{{Kind: abi.KindFile, Op: string(r.Op), Target: r.Path, Detail: errno(want).Error(), Failed: true}}
				if r.Op == abi.FileStat || r.Op == abi.FileReadlink {
					failed = nil
				}
				if !slices.Equal(g.trace.Events, failed) {
					t.Errorf("got  %v\nwant %v", g.trace.Events, failed)
				}
			}
		}
	})
}

func TestMalformedRequests(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "f=text", strings.Repeat("d/", maxDepth+1))
		defer unchanged(t, dir)()
		g := begin(t, mountAll(t, dir, roomy, "/m+."), dryRun)
		h, readOnly := g.ok(opening("/m/f", abi.OpenWrite)).Number, g.ok(opening("/m/f", 0)).Number
		folder := g.ok(opening("/m", 0)).Number
		for want, requests := range map[abi.Errno][]abi.FileRequest{
			abi.EINVAL: {
				opening("", 0), opening("m/f", 0), opening("/m/../m/f", 0), opening("/m//f", 0), opening("/m/d/", 0),
				opening("/m/f\x00", 0), renaming("/m/f", "/m/../g"), renaming("/m/f", ""),
				opening("/m/f", 1<<7), opening("/m/f", abi.OpenTruncate), opening("/m/g", abi.OpenCreate|abi.OpenDir),
				reading(h, -1, 1), reading(h, 0, -1), reading(h, 0, maxRead+1), reading(h, math.MaxInt64, 1),
				writing(h, -2, "x"), writing(h, math.MaxInt64, "x"), truncating(h, -1),
			},
			abi.ENAMETOOLONG: {
				opening("/m/"+strings.Repeat("n", maxName+1), create), opening(strings.Repeat("/m", maxPath), 0),
				on(abi.FileStat, "/m"+strings.Repeat("/d", maxDepth+1)),
			},
			abi.EBADF: {
				reading(0, 0, 1), reading(-1, 0, 1), {Op: abi.FileClose, Handle: 99}, {Op: abi.FileStat, Handle: 99},
				writing(readOnly, 0, "x"), truncating(readOnly, 0),
			},
			abi.EISDIR:  {reading(folder, 0, 1), writing(folder, 0, "x")},
			abi.ENOTSUP: {on("chmod", "/m/f")},
		} {
			for _, r := range requests {
				g.expect(r, want, "")
			}
		}
	})
}

func TestWindowsNames(t *testing.T) {
	for _, name := range []string{`..\x`, "c:", "f:stream", "f.", "f ", "*"} {
		if validName(name, "windows") || !validName(name, "linux") {
			t.Errorf("%q should be refused on Windows alone", name)
		}
	}
}

func TestReadYourWrites(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		g := begin(t, mountAll(t, layout(t, "d/f=hello", "empty/"), roomy, "/m+."), dryRun)
		h := g.ok(opening("/m/d/f", abi.OpenWrite)).Number
		if end := g.ok(writing(h, abi.AtEnd, " world")).Number; end != 11 {
			t.Errorf("the append ended at %d", end)
		}
		g.ok(writing(h, 0, "J"))
		g.ok(renaming("/m/d", "/m/empty"))
		g.wantNames("/m", "empty")
		g.wantText("/m/empty/f", "Jello world")
		g.ok(truncating(h, 2))
		g.ok(writing(h, 4, "!"))
		g.ok(abi.FileRequest{Op: abi.FileSync, Handle: h})
		g.ok(on(abi.FileRemove, "/m/empty/f"))
		g.put("/m/empty/f", "other")
		if got := string(g.ok(reading(h, 0, 99)).Data); got != "Je\x00\x00!" {
			t.Errorf("the removed file holds %q", got)
		}
	})
}

func TestTrace(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		g := begin(t, mountAll(t, layout(t, "in=abc"), roomy, "/m+."), dryRun)
		g.wantText("/m/in", "abc")
		g.ok(on(abi.FileMkdir, "/m/d"))
		h := g.ok(opening("/m/d/f", create)).Number
		g.ok(writing(h, 0, "ab"))
		g.ok(writing(h, 2, "cd"))
		g.ok(truncating(h, 1))
		g.ok(renaming("/m/d/f", "/m/g"))
		g.ok(on(abi.FileRemoveDir, "/m/d"))
		g.wantNames("/m", "g in")
		g.End()
		change := func(op abi.FileOp, target, detail string) abi.Event {
			return abi.Event{Kind: "file", Op: string(op), Target: target, Detail: detail, Captured: dryRun}
		}
		want := []abi.Event{
			event("open", "/m/in", "to read"), event("read", "/m/in", "3 bytes"),
			change("mkdir", "/m/d", ""), change("open", "/m/d/f", "created"), change("truncate", "/m/d/f", "to 1 byte"),
			change("rename", "/m/d/f", "to /m/g"), change("rmdir", "/m/d", ""),
			event("list", "/m", "2 names"), change("write", "/m/d/f", "4 bytes"),
		}
		if !slices.Equal(g.trace.Events, want) {
			t.Errorf("got  %v\nwant %v", g.trace.Events, want)
		}
		g.expect(reading(h, 0, 1), abi.EBADF, "")
	})
}

func TestQuotas(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		m := mountAll(t, layout(t, "old=12345"), Quota{Bytes: 1024, Files: 2}, "/m+.")
		g := begin(t, m, dryRun)
		h := g.ok(opening("/m/old", create)).Number
		const over = "/m/old: over the write limit of 1KiB"
		g.expect(writing(h, math.MaxInt64-1, "x"), 0, over)
		g.expect(truncating(h, math.MaxInt64), 0, over)
		g.ok(writing(h, 1004, "x")) // 999 of hole, and 1
		g.ok(truncating(h, 0))
		g.ok(truncating(h, 23))
		g.expect(writing(h, 0, "xy"), 0, over)
		g.ok(writing(h, 0, "x"))
		g.expect(writing(h, abi.AtEnd, "x"), 0, over)

		g.ok(on(abi.FileMkdir, "/m/d"))
		g.ok(opening("/m/f", create))
		g.ok(on(abi.FileRemove, "/m/f"))
		g.expect(opening("/m/f", create), 0, "over the files limit of 2")
		g.expect(on(abi.FileMkdir, "/m/e"), 0, "over the files limit of 2")
		g.wantNames("/m", "d old")

		begin(t, m, dryRun).put("/m/next", "call")
	})
}

func TestHandleLimit(t *testing.T) {
	g := begin(t, mountAll(t, layout(t, "f=x"), roomy, "/m=."), false)
	for range maxHandles {
		g.ok(opening("/m/f", 0))
	}
	g.expect(opening("/m/f", 0), abi.EMFILE, "")
	g.ok(abi.FileRequest{Op: abi.FileClose, Handle: 1})
	g.ok(opening("/m/f", 0))
}

func TestListingLimit(t *testing.T) {
	g := begin(t, mountAll(t, layout(t), Quota{Files: maxEntries + 2}, "/m+."), true)
	g.ok(on(abi.FileMkdir, "/m/d"))
	for i := range maxEntries {
		g.Do(on(abi.FileMkdir, fmt.Sprint("/m/d/", i)))
	}
	if got := len(g.ok(on(abi.FileList, "/m/d")).Entries); got != maxEntries {
		t.Errorf("%d entries", got)
	}
	g.ok(on(abi.FileMkdir, "/m/d/more"))
	g.expect(on(abi.FileList, "/m/d"), 0, "listing limit of 100000 entries")
}

func TestNewFilesAreNotExecutable(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir := layout(t)
	begin(t, mountAll(t, dir, roomy, "/m+."), false).put("/m/f", "x")
	info, err := os.Stat(dir + "/f")
	must(t, err)
	if info.Mode() != 0o640 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestHostPermissionsApply(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may write anywhere")
	}
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "f=x", "d/")
		must(t, os.Chmod(dir+"/f", 0o444))
		must(t, os.Chmod(dir+"/d", 0o555))
		g := begin(t, mountAll(t, dir, roomy, "/m+."), dryRun)
		for _, r := range []abi.FileRequest{
			opening("/m/f", abi.OpenWrite), opening("/m/d/f", create), on(abi.FileMkdir, "/m/d/e"), renaming("/m/f", "/m/d/f"),
		} {
			g.expect(r, abi.EACCES, "")
		}
		g.wantText("/m/f", "x")
	})
}

func TestContextEndsTheWork(t *testing.T) {
	dir := layout(t)
	defer unchanged(t, dir)()
	m := mountAll(t, dir, roomy, "/m+.")
	ctx, cancel := context.WithCancel(t.Context())
	g := guest{m.Begin(ctx, &trace.Trace{}, false), t}
	m.changing <- struct{}{} // another call is stuck in a change
	go cancel()
	g.expect(on(abi.FileMkdir, "/m/d"), abi.EIO, "")
	g.expect(on(abi.FileList, "/m"), abi.EIO, "")
}

func TestConcurrentAppendsAreAllKept(t *testing.T) {
	const calls, lines = 8, 200
	dir := layout(t)
	tools := []*Mounts{mountAll(t, dir, roomy, "/m+out"), mountAll(t, dir, roomy, "/m+out")}
	var wg sync.WaitGroup
	for i := range calls {
		g := begin(t, tools[i%2], false)
		wg.Go(func() {
			h := g.Do(opening("/m/log", create)).Number
			for range lines {
				g.Do(writing(h, abi.AtEnd, "line\n"))
			}
		})
	}
	wg.Wait()
	if got, _ := os.ReadFile(dir + "/out/log"); string(got) != strings.Repeat("line\n", calls*lines) {
		t.Errorf("the log has %d bytes", len(got))
	}
}
