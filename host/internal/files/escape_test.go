//go:build unix

package files

import (
	"io/fs"
	"os"
	"sync"
	"testing"

	"github.com/airlock/airlock/host/internal/abi"
)

func TestSymlinksDoNotLeaveAMount(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "secret=s", "outside/f=s", "m2/f=s", "other/f=o", "m/f=x", "m/here -> .",
			"m/abs -> @/secret", "m/rel -> ../secret", "m/dir -> ../outside", "m/dangling -> ../new", "m/chain -> rel",
			"m/sly -> here/../secret", "m/back -> ../m/f", "m/prefix -> @/m2/f", "m/dots -> @/m/../secret",
			"m/lost -> nothing/../../secret", "m/granted -> ../other/f", "other/to -> ../m")
		defer unchanged(t, dir)()
		g := begin(t, mountAll(t, dir, roomy, "/m+m", "/other=other"), dryRun)
		const out = "a symlink leads out"
		for _, name := range []string{"abs", "rel", "dir", "dir/f", "dangling", "chain", "sly", "back", "prefix", "dots", "granted"} {
			p := "/m/" + name
			for _, r := range []abi.FileRequest{
				opening(p, 0), opening(p, create|abi.OpenTruncate),
				on(abi.FileStat, p), on(abi.FileList, p), on(abi.FileReadlink, p),
			} {
				g.expect(r, abi.EACCES, out)
			}
		}
		for _, r := range []abi.FileRequest{
			on(abi.FileReadlink, "/m/lost"), on(abi.FileMkdir, "/m/dir/new"), on(abi.FileRemove, "/m/dir/f"),
			renaming("/m/f", "/m/dir/g"), renaming("/m/dir/f", "/m/g"), opening("/other/to/f", abi.OpenWrite),
		} {
			g.expect(r, abi.EACCES, out)
		}
		info := g.ok(abi.FileRequest{Op: abi.FileStat, Path: "/m/abs", Flags: abi.NoFollow}).Info
		if info.Type != abi.TypeSymlink || info.Size != 0 {
			t.Errorf("lstat gives %+v", info)
		}
		g.expect(renaming("/m/f", "/other/g"), abi.EXDEV, "one mount")
		g.expect(renaming("/other/f", "/m/g"), abi.EXDEV, "one mount")
		g.expect(renaming("/m/f", "/f"), abi.EXDEV, "one mount")
		g.expect(abi.FileRequest{Op: abi.FileLink, Path: "/m/f", To: "/m/g"}, abi.EACCES, "may not make links")
		g.expect(abi.FileRequest{Op: abi.FileSymlink, Path: "/m/f", To: "/m/g"}, abi.EACCES, "may not make links")
	})
}

func TestSymlinksInsideAMountWork(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "m/f=text", "m/d/up -> ../f", "m/d/abs -> @/m/f", "m/dir -> d/", "m/dangling -> d/new",
			"m/loop -> loop", "m/slash -> f/")
		g := begin(t, mountAll(t, dir, roomy, "/guest+m"), dryRun)
		for link, want := range map[string]string{"/guest/dir/up": "../f", "/guest/d/abs": "/guest/f"} {
			g.wantText(link, "text")
			if got := string(g.ok(on(abi.FileReadlink, link)).Data); got != want {
				t.Errorf("%s reads as %q, want %q", link, got, want)
			}
		}
		g.expect(opening("/guest/dangling", create|abi.OpenExclusive), abi.EEXIST, "")
		g.put("/guest/dangling", "made")
		g.wantText("/guest/d/new", "made")
		g.expect(opening("/guest/d/up", abi.NoFollow), abi.ELOOP, "")
		g.expect(opening("/guest/loop", 0), abi.ELOOP, "")
		g.expect(opening("/guest/slash", 0), abi.ENOTDIR, "")
		g.ok(on(abi.FileRemove, "/guest/dir"))
		g.wantNames("/guest/d", "abs new up")
	})
}

func TestFilesThatCouldReachOutside(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "secret=s", "m/hard => secret", "m/fifo|", "m/f=x", "m/setuid=x")
		must(t, os.Chmod(dir+"/m/setuid", 0o755|fs.ModeSetuid))
		defer unchanged(t, dir)()
		g := begin(t, mountAll(t, dir, roomy, "/m+m"), dryRun)
		for _, flags := range []abi.OpenFlags{0, abi.OpenWrite, create | abi.OpenTruncate} {
			g.expect(opening("/m/hard", flags), abi.EACCES, "hard link")
			g.expect(opening("/m/fifo", flags), abi.EACCES, "FIFO")
		}
		g.expect(on(abi.FileRemove, "/m/hard"), abi.EACCES, "hard link")
		g.expect(renaming("/m/f", "/m/hard"), abi.EACCES, "hard link")
		g.expect(on(abi.FileList, "/m/fifo"), abi.ENOTDIR, "")
		g.expect(opening("/m/setuid", abi.OpenWrite), abi.EACCES, "setuid")
	})
}

// The disk is handed what the resolver would have stopped, as after a swap.
func TestDiskHoldsWithoutTheResolver(t *testing.T) {
	dir := layout(t, "secret=s", "m/link -> ../secret", "m/dir -> ..", "m/hard => secret", "m/fifo|")
	m := mountAll(t, dir, roomy, "/m+m")
	g := begin(t, m, false)
	for name, want := range map[string]refusal{"link": errEscapes, "dir/secret": errEscapes, "hard": errHardLinked, "fifo": errSpecialFile} {
		_, err := disk{}.open(place{m.folders[0], name}, false)
		if err == nil {
			t.Fatalf("%s was opened", name)
		}
		if got := g.failure(opening("/m/x", 0), err).Err; got == nil || got.Message != "open /m/x denied: "+string(want) {
			t.Errorf("%s: %v, want %q", name, got, want)
		}
	}
}

func TestLinkSwappedInDuringACall(t *testing.T) {
	dir := layout(t, "outside/f=secret", "m/real/f=plain", "m/link -> ../outside")
	defer unchanged(t, dir+"/outside")()
	m := mountAll(t, dir, roomy, "/m+m")
	var swapper sync.WaitGroup
	done := make(chan struct{})
	defer swapper.Wait()
	defer close(done)
	swapper.Go(func() {
		for {
			for _, name := range []string{"/m/real", "/m/link"} {
				_ = os.Rename(dir+name, dir+"/m/d")
				_ = os.Rename(dir+"/m/d", dir+name)
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for i := range 3000 {
		g := begin(t, m, i%2 == 0)
		h := g.send(opening("/m/d/f", abi.OpenWrite)).Number
		if string(g.send(reading(h, 0, 10)).Data) == "secret" {
			t.Fatal("it read the file outside")
		}
		g.send(writing(h, 0, "plain"))
		g.End()
	}
}
