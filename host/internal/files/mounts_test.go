//go:build unix

package files

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/abi"
)

func TestOpenRefuses(t *testing.T) {
	dir := layout(t, "proj/airlock.yaml=x", "proj/corpus/a/", "proj/data/", "proj/file=x", "alias -> proj",
		"deep -> proj/corpus/a", "links/cases -> ../proj/corpus", "links2/state -> ../state/new", "state/", "loop -> loop")
	t.Chdir(dir)
	for _, tc := range []struct{ grant, protected, want string }{
		{"/d=proj", "proj/airlock.yaml", "contains"},
		{"/d=.", "proj/airlock.yaml", "contains"},
		{"/d=alias", "proj/airlock.yaml", "contains"},
		{"/d=proj", "alias/airlock.yaml", "contains"},
		{"/d=proj/data/..", "proj/.airlock/db", "contains"},
		{"/d=proj/corpus", "proj/corpus", "lies inside"},
		{"/d=deep", "proj/corpus", "lies inside"},
		{"/d=deep/..", "proj/corpus", "lies inside"},
		{"/d=proj/corpus", "deep/../cases.jsonl", "contains"},
		{"/d=proj/corpus/a", "links/cases", "lies inside"},
		{"/d+links", "links/cases", "contains"},
		{"/d+state", "links2/state", "contains"},
		{"/d+alias/.airlock", "proj/.airlock", "lies inside"},
		{"/d+proj/.AIRLOCK", "proj/.airlock", "lies inside"},
		{"/d+proj/new", "proj/new/cases.jsonl", "contains"},
		{"/d=proj/data", "loop", "circle"},
		{"/d=loop", "", "circle"},
		{"/d=proj/nothing", "", "no such folder"},
		{"/d+proj/typo/out", "", "no such folder"},
		{"/d+proj/data/out /e=proj/data", "", "no such folder"},
		{"/d=proj/file", "", "not a folder"},
		{"d=proj/data", "", "must be absolute"},
		{"/d=proj/data /d/+state", "", "proj/data is mounted there too"},
		{"/d=proj/data /e/../d=state", "", "is mounted there too"},
	} {
		g := grants(dir, strings.Fields(tc.grant)...)
		g.Protected = strings.Fields(tc.protected)
		_, err := Open(g, roomy)
		if err == nil {
			t.Errorf("%s with %q protected: no error", tc.grant, tc.protected)
			continue
		}
		for _, want := range []string{tc.want, "cannot mount " + dir, tc.protected} {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %q lacks %q", tc.grant, err, want)
			}
		}
	}
	if _, err := Open(Grants{Read: map[string]string{"/d": ""}}, roomy); err == nil {
		t.Error("an empty host path was taken for the working folder")
	}
}

func TestOpenAllowsNeighboursOfProtectedPaths(t *testing.T) {
	t.Chdir(layout(t, "corpus/", "corpus2/", "airlock.yaml=x"))
	m, err := Open(Grants{
		Read:      map[string]string{"/z//b/": "corpus2"},
		Write:     map[string]string{"/a": "./out"},
		Protected: []string{"corpus", "airlock.yaml", ".airlock"},
	}, roomy)
	must(t, err)
	if got := m.Paths(); !slices.Equal(got, []string{"/a", "/z/b"}) {
		t.Errorf("Paths = %q", got)
	}
	must(t, m.Close())
	begin(t, m, false).expect(on(abi.FileList, "/z/b"), abi.EIO, "")
}

func TestMissingFolderIsMadeByALiveCall(t *testing.T) {
	dir := layout(t)
	check := unchanged(t, dir)
	m := mountAll(t, dir, roomy, "/out+out")
	dry := begin(t, m, true)
	dry.put("/out/a", "dry")
	dry.wantNames("/out", "a")
	check()

	begin(t, m, false).put("/out/b", "live")
	if got, _ := os.ReadFile(dir + "/out/b"); string(got) != "live" {
		t.Errorf("out/b holds %q", got)
	}
	begin(t, m, true).wantNames("/out", "b")
}

func TestMissingFolderReplacedByALink(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "private/secret=s")
		m := mountAll(t, dir, roomy, "/out+out")
		must(t, os.Symlink("private", dir+"/out"))
		begin(t, m, dryRun).expect(opening("/out/secret", 0), abi.EACCES, "replaced")
	})
}

func TestNoMountsDenyEverything(t *testing.T) {
	g := begin(t, mountAll(t, "", Quota{}), false)
	g.expect(on(abi.FileList, "/"), abi.EACCES, "add / to Grants.Read")
	g.expect(on(abi.FileStat, "/data"), abi.EACCES, "add /data to Grants.Read")
	g.expect(opening("/data/a.csv", 0), abi.EACCES, "add /data to Grants.Read")
	g.expect(opening("/a.csv", 0), abi.EACCES, "add / to Grants.Read")
	g.expect(opening("/data/sub", abi.OpenDir), abi.EACCES, "add /data/sub to Grants.Read")
	g.expect(opening("/out/a", create), abi.EACCES, "add /out to Grants.Write")
	g.expect(on(abi.FileMkdir, "/out"), abi.EACCES, "add /out to Grants.Write")
	g.expect(renaming("/out/a", "/out/b"), abi.EACCES, "add /out to Grants.Write")
}

func TestFoldersAboveMounts(t *testing.T) {
	dir := layout(t, "a/f=x", "a/in=hidden", "b/g=y")
	g := begin(t, mountAll(t, dir, roomy, "/mnt/a+a", "/mnt/a-b=b", "/mnt/a/in=b", "/mnt/a/way/to=b"), false)
	g.wantNames("/", "mnt")
	g.wantNames("/mnt", "a a-b")
	g.wantNames("/mnt/a", "f in way")
	g.wantNames("/mnt/a/way", "to")
	g.wantText("/mnt/a/in/g", "y")
	g.wantText("/mnt/a-b/g", "y")
	for _, p := range []string{"/", "/mnt", "/mnt/a/way", "/mnt/a/in"} {
		if got := g.ok(opening(p, abi.OpenDir)).Info.Type; got != abi.TypeDir {
			t.Errorf("%s has type %d", p, got)
		}
		g.expect(on(abi.FileMkdir, p), abi.EEXIST, "")
	}
	g.expect(on(abi.FileRemoveDir, "/mnt"), abi.EBUSY, "")
	g.expect(on(abi.FileRemoveDir, "/mnt/a"), abi.EBUSY, "")
	g.expect(opening("/mnt/new", create), abi.EACCES, "add /mnt to Grants.Write")
	g.expect(on(abi.FileStat, "/mnt/ab"), abi.EACCES, "Grants.Read")
}

func TestReadOnlyFolderInAWritableOne(t *testing.T) {
	for _, guestPath := range []string{"/w/sub/ro", "/elsewhere"} {
		bothWays(t, func(t *testing.T, dryRun bool) {
			dir := layout(t, "w/sub/ro/f=kept", "w/link -> sub/ro", "w/up -> .", "w/via -> sub", "w/x=x", "w/empty/")
			defer unchanged(t, dir)()
			g := begin(t, mountAll(t, dir, roomy, "/w+w", guestPath+"=w/via/ro"), dryRun)
			hint := "add " + guestPath + " to Grants.Write"
			for _, ro := range []string{guestPath, "/w/sub/ro", "/w/link", "/w/up/sub/ro"} {
				g.wantText(ro+"/f", "kept")
				g.expect(opening(ro+"/f", abi.OpenWrite), abi.EACCES, hint)
				g.expect(opening(ro+"/new", create), abi.EACCES, hint)
				g.expect(on(abi.FileMkdir, ro+"/new"), abi.EACCES, hint)
				g.expect(on(abi.FileRemove, ro+"/f"), abi.EACCES, hint)
			}
			g.expect(renaming("/w/x", "/w/link/f"), abi.EACCES, hint)
			g.expect(renaming("/w/link/f", "/w/y"), abi.EACCES, hint)
			g.expect(renaming("/w/sub", "/w/moved"), abi.EBUSY, "")
			g.expect(renaming("/w/up/sub", "/w/moved"), abi.EBUSY, "")
			g.expect(renaming("/w/empty", "/w/up/sub"), abi.EBUSY, "")
			g.expect(renaming("/w/up", "/w/via"), abi.EBUSY, "") // the grant is spelt through it
		})
	}
}

func TestWritableFolderSeenThroughAReadOnlyMount(t *testing.T) {
	bothWays(t, func(t *testing.T, dryRun bool) {
		dir := layout(t, "data/out/", "data/link -> out")
		g := begin(t, mountAll(t, dir, roomy, "/data=data", "/out+data/out", "/same=data/out"), dryRun)
		g.put("/out/f", "new")
		for _, p := range []string{"/data/out/f", "/data/link/f", "/same/f"} {
			g.wantText(p, "new")
			g.expect(opening(p, abi.OpenWrite), abi.EACCES, "Grants.Write")
		}
		g.expect(on(abi.FileMkdir, "/data/out"), abi.EEXIST, "")
	})
}
