//go:build unix

package files

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/trace"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const create = abi.OpenWrite | abi.OpenCreate

var (
	roomy   = Quota{Bytes: 1 << 20, Files: 100}
	longAgo = time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Fatalf(string, ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// layout makes a temporary folder from lines such as "dir/", "file=text",
// "symlink -> target", "hardlink => file" and "fifo|". In a target, @ is the
// folder itself. Everything in it was last changed longAgo.
func layout(t tester, lines ...string) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "hostside")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	for _, line := range lines {
		must(t, lay(dir, line))
	}
	stamp := unix.NsecToTimeval(longAgo.UnixNano())
	must(t, filepath.WalkDir(dir, func(p string, _ fs.DirEntry, _ error) error {
		return unix.Lutimes(p, []unix.Timeval{stamp, stamp})
	}))
	return dir
}

func lay(dir, line string) error {
	name := line[:strings.IndexAny(line+" ", " =|")]
	p, rest := dir+"/"+name, line[len(name):]
	if err := os.MkdirAll(filepath.Dir(p), 0o777); err != nil || rest == "" {
		return err
	}
	if target, ok := strings.CutPrefix(rest, " -> "); ok {
		return os.Symlink(strings.ReplaceAll(target, "@", dir), p)
	}
	if target, ok := strings.CutPrefix(rest, " => "); ok {
		return os.Link(dir+"/"+target, p)
	}
	if rest == "|" {
		return unix.Mkfifo(p, 0o666)
	}
	return os.WriteFile(p, []byte(rest[1:]), 0o666)
}

// snapshot describes all that is in a folder, with modes and times.
func snapshot(t tester, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, filepath.Walk(dir, func(p string, info fs.FileInfo, err error) error {
		var data []byte
		if err == nil && info.Mode().IsRegular() {
			data, err = os.ReadFile(p)
		}
		if err == nil {
			all[p] = fmt.Sprint(info.Mode(), info.ModTime(), string(data))
		}
		return err
	}))
	return all
}

// unchanged returns a check that a folder is still as it is now.
func unchanged(t tester, dir string) func() {
	before := snapshot(t, dir)
	return func() {
		t.Helper()
		if after := snapshot(t, dir); !maps.Equal(before, after) {
			t.Fatalf("the disk changed:\n%q\n%q", before, after)
		}
	}
}

// grants reads specs such as "/guest=host" and, for writing, "/guest+host".
func grants(dir string, specs ...string) Grants {
	g := Grants{Read: map[string]string{}, Write: map[string]string{}}
	for _, spec := range specs {
		if guest, host, ok := strings.Cut(spec, "+"); ok {
			g.Write[guest] = dir + "/" + host
		} else {
			guest, host, _ = strings.Cut(spec, "=")
			g.Read[guest] = dir + "/" + host
		}
	}
	return g
}

func mountAll(t tester, dir string, q Quota, specs ...string) *Mounts {
	t.Helper()
	m, err := Open(grants(dir, specs...), q)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

// guest plays the plugin in one call.
type guest struct {
	*Call
	t tester
}

func begin(t tester, m *Mounts, dryRun bool) guest {
	g := guest{m.Begin(t.Context(), &trace.Trace{}, dryRun), t}
	t.Cleanup(g.End)
	return g
}

// bothWays runs a test as a live call and as a dry run.
func bothWays(t *testing.T, test func(t *testing.T, dryRun bool)) {
	t.Run("live", func(t *testing.T) { test(t, false) })
	t.Run("dry", func(t *testing.T) { test(t, true) })
}

// send is Do, with a check that nothing tells of the host's folder.
func (g guest) send(r abi.FileRequest) abi.Reply {
	g.t.Helper()
	before := len(g.trace.Events)
	reply := g.Do(r)
	if told := fmt.Sprint(string(reply.Data), reply.Info, reply.Err, reply.Stop, g.trace.Events[before:]); strings.Contains(told, "hostside") {
		g.t.Fatalf("%s %s tells of the host: %s", r.Op, r.Path, told)
	}
	return reply
}

func (g guest) ok(r abi.FileRequest) abi.Reply {
	g.t.Helper()
	return g.expect(r, 0, "")
}

// expect wants an errno, and a denial or stop that says so much. With no words
// it wants neither.
func (g guest) expect(r abi.FileRequest, want abi.Errno, words string) abi.Reply {
	g.t.Helper()
	reply, said := g.send(r), ""
	for _, f := range []*abi.Failure{reply.Err, reply.Stop} {
		if f != nil {
			said = f.Message
		}
	}
	if reply.Errno != want || !strings.Contains(said, words) || words == "" && said != "" {
		g.t.Fatalf("%s %.80q %s: errno %d, %q; want %d, %q", r.Op, r.Path, r.To, reply.Errno, said, want, words)
	}
	if reply.Err != nil && !slices.ContainsFunc(g.trace.Events, func(e abi.Event) bool { return e.Denied && e.Denial() == said }) {
		g.t.Fatalf("the trace lacks %q", said)
	}
	return reply
}

func (g guest) wantText(path, want string) {
	g.t.Helper()
	h := g.ok(opening(path, 0)).Number
	if got := string(g.ok(reading(h, 0, 1000)).Data); got != want {
		g.t.Fatalf("%s holds %q, want %q", path, got, want)
	}
	g.ok(abi.FileRequest{Op: abi.FileClose, Handle: h})
}

func (g guest) wantNames(path, want string) {
	g.t.Helper()
	var names []string
	for _, e := range g.ok(on(abi.FileList, path)).Entries {
		names = append(names, e.Name)
	}
	if got := strings.Join(names, " "); got != want {
		g.t.Fatalf("%s lists %q, want %q", path, got, want)
	}
}

func (g guest) put(path, text string) {
	g.t.Helper()
	h := g.ok(opening(path, create|abi.OpenTruncate)).Number
	g.ok(writing(h, 0, text))
	g.ok(abi.FileRequest{Op: abi.FileClose, Handle: h})
}

func on(op abi.FileOp, path string) abi.FileRequest { return abi.FileRequest{Op: op, Path: path} }

func opening(path string, flags abi.OpenFlags) abi.FileRequest {
	return abi.FileRequest{Op: abi.FileOpen, Path: path, Flags: flags}
}

func renaming(from, to string) abi.FileRequest {
	return abi.FileRequest{Op: abi.FileRename, Path: from, To: to}
}

func reading(h, offset, size int64) abi.FileRequest {
	return abi.FileRequest{Op: abi.FileRead, Handle: h, Offset: offset, Size: size}
}

func writing(h, offset int64, text string) abi.FileRequest {
	return abi.FileRequest{Op: abi.FileWrite, Handle: h, Offset: offset, Data: []byte(text)}
}

func truncating(h, size int64) abi.FileRequest {
	return abi.FileRequest{Op: abi.FileTruncate, Handle: h, Size: size}
}
