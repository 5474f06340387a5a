package conformance

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A smallDisk holds a project, and can be filled.
type smallDisk interface {
	// command is given each command before it starts.
	command(*exec.Cmd) *exec.Cmd
	// setFull is given the servers that are running.
	setFull(full bool, servers ...*daemon)
}

// tmpfsDisk is mounted where only the test's thread, and what that starts, can see it.
type tmpfsDisk struct{ project }

func mountTmpfs(p project) smallDisk {
	runtime.LockOSThread() // for good, so that the namespace ends with the test
	err := unix.Unshare(unix.CLONE_NEWNS)
	if err == nil {
		err = unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
	}
	if err == nil {
		err = unix.Mount("tmpfs", p.dir, "tmpfs", 0, "size=16m")
	}
	if err != nil {
		p.Skipf("cannot mount a tmpfs, which leaves the test with a size limit: %v", err)
	}
	p.Cleanup(func() { _ = unix.Unmount(p.dir, unix.MNT_DETACH) }) // or removing the folder says why not
	return tmpfsDisk{p}
}

func (tmpfsDisk) command(cmd *exec.Cmd) *exec.Cmd { return cmd }

func (d tmpfsDisk) setFull(full bool, _ ...*daemon) {
	filling := filepath.Join(d.dir, "filling")
	if !full {
		if err := os.Remove(filling); err != nil {
			d.Fatal(err)
		}
	} else if err := os.WriteFile(filling, make([]byte, 16<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
		d.Fatalf("filling the disk: %v", err)
	}
}

// limitedDisk needs no privileges. When it is full, no file can be written past the size
// of SQLite's index, and the store's journal is longer than that after a few writes.
type limitedDisk struct {
	*testing.T
	full bool
}

const fullAt = 32 << 10

func limitFileSize(p project) smallDisk { return &limitedDisk{T: p.T} }

func (d *limitedDisk) command(cmd *exec.Cmd) *exec.Cmd {
	if !d.full {
		return cmd
	}
	return exec.Command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -S -f %d && exec "$@"`, fullAt/512), "sh"}, cmd.Args...)...)
}

func (d *limitedDisk) setFull(full bool, servers ...*daemon) {
	limit := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
	if d.full = full; full {
		limit.Cur = fullAt
	}
	for _, server := range servers {
		if err := unix.Prlimit(server.pid, unix.RLIMIT_FSIZE, &limit, nil); err != nil {
			d.Fatal(err)
		}
	}
}

// fillTroubled gives a project these versions. Of t, v1 is retired, v2 live and v3 in
// review. Of other, v4 is live and v5 in shadow.
func (p project) fillTroubled() {
	for name, text := range map[string]string{
		"airlock.yaml": `tools:
  t: {source: old.wasm, corpus: cases.jsonl, scorers: [{use: judge.wasm}], allow: {state: true}, promote: {shadow: {calls: 0}}}
  other: {source: one.wasm, budget: {calls: 30, per: 8760h}, promote: {shadow: {calls: 20}}}`,
		"cases.jsonl": enoughCases(), "judge.wasm": preferring(p, "top"),
	} {
		writeFile(p.T, filepath.Join(p.dir, name), text)
	}
	for _, word := range []string{"old", "now", "top", "alt", "one", "two"} {
		writeFile(p.T, filepath.Join(p.dir, word+".wasm"), dotting(p.T, word))
	}
	p.run("approve", p.run("propose", "t", "now.wasm").ID, "--override", "to have a way back", "--now")
	p.run("propose", "t", "top.wasm")
	p.run("propose", "other", "two.wasm")
}

// wantRefusal runs a command, which must fail with all these words.
func (p project) wantRefusal(cmd *exec.Cmd, words ...string) {
	p.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(string(out), w) }) {
		p.Errorf("%v ended with %v, want exit status 2 and %q:\n%s", cmd.Args, cmd.ProcessState, words, out)
	}
}

// wantClientError is for what a client is told, which has no path of the server.
func (p project) wantClientError(err error, words string) {
	p.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), p.dir) {
		p.Errorf("got %v, want %q", err, words)
	}
}

func TestAFullDisk(t *testing.T) {
	for name, newDisk := range map[string]func(project) smallDisk{"tmpfs": mountTmpfs, "size limit": limitFileSize} {
		t.Run(name, func(t *testing.T) {
			p := project{t, t.TempDir()}
			disk := newDisk(p)
			p.fillTroubled()
			server := startDaemon(t, p.serveOverHTTP())
			for _, want := range []string{"now.", "now..", "now..."} {
				server.wantAnswer("t", countCall, want)
			}
			before := p.soundStates("t")

			disk.setFull(true, server)
			call := p.serveWhileFull(server)
			p.operateWhileFull(disk)
			if n := strings.Count(server.logged(), "the disk is full"); n == 0 || n > 8 {
				t.Errorf("the log tells of the full disk %d times:\n%s", n, server.logged())
			}

			disk.setFull(false, server)
			if after := p.soundStates("t"); fmt.Sprint(after) != fmt.Sprint(before) {
				t.Errorf("the versions were %v, and are %v", before, after)
			}
			p.recoverWithRoom(server, call)
			server.stop()

			disk.setFull(true)
			server = startDaemon(t, disk.command(p.serveOverHTTP()))
			server.wantAnswer("t", justAnswer, "top")
			disk.setFull(false, server)
			server.wantAnswer("t", countCall, "top.....")
			p.wantSpent(server) // the calls that were counted in memory were written down
		})
	}
}

// serveWhileFull uses up the budget of other, and returns the ID of a call.
func (p project) serveWhileFull(server *daemon) (call string) {
	for range 30 {
		call = server.wantAnswer("t", justAnswer, "now")
		server.wantAnswer("other", justAnswer, "one")
		_, _, err := server.call(p.Context(), "t", countCall)
		p.wantClientError(err, "the server's disk is full: call again later")
		p.wantClientError(server.feedback(p.Context(), call, `"score": 1`), "the server's disk is full: send it again later")
	}
	p.wantSpent(server)
	return call
}

func (p project) wantSpent(server *daemon) {
	p.Helper()
	_, _, err := server.call(p.Context(), "other", justAnswer)
	p.wantClientError(err, "has used its 30 calls")
}

func (p project) operateWhileFull(disk smallDisk) {
	for _, args := range []string{"propose t alt.wasm", "approve v3", "rollback t", "rollback t --restore state", "eval t"} {
		p.wantRefusal(disk.command(p.command(strings.Fields(args)...)), "the disk is full", "make room")
	}
	if out, err := disk.command(p.command("status")).Output(); err != nil || !strings.Contains(string(out), `"v2"`) {
		p.Errorf("status: %v\n%s", err, out)
	}
	if left := slices.Concat(p.textsIn(".airlock/*.tmp"), p.textsIn(".airlock/blobs/*.tmp"), p.textsIn(".airlock/replaced/*/*.tmp")); len(left) > 0 {
		p.Errorf("%d half-written files are left", len(left))
	}
}

func (p project) recoverWithRoom(server *daemon, call string) {
	if err := server.feedback(p.Context(), call, `"score": 1`); err != nil || !p.withFeedback()[call] {
		p.Errorf("feedback on a call that was made while the disk was full: %v", err)
	}
	server.wantAnswer("t", countCall, "now....")
	if s := p.pastShadow("v5"); s.State != "review" || s.Shadow.Calls < 20 {
		p.Errorf("the calls that were mirrored while the disk was full came to %+v", s)
	}
	p.run("approve", "v3")
	server.awaitAnswer("top")
}

// blobOf returns the file in which the store has the module that answers a word.
func (p project) blobOf(word string) string {
	return filepath.Join(p.dir, ".airlock", "blobs", fmt.Sprintf("%x.zst", sha256.Sum256([]byte(dotting(p.T, word)))))
}

func TestADamagedBlob(t *testing.T) {
	original := project{t, t.TempDir()}
	original.fillTroubled()
	for cause, damage := range map[string]func(path string) error{
		"is missing":              os.Remove,
		"does not match its hash": func(path string) error { return os.Truncate(path, 100) },
	} {
		t.Run(cause, func(t *testing.T) {
			p := original.copyFor(t)
			running := startDaemon(t, p.serveOverHTTP())
			if err := errors.Join(damage(p.blobOf("old")), damage(p.blobOf("now")), damage(p.blobOf("top"))); err != nil {
				t.Fatal(err)
			}
			for args, word := range map[string]string{"approve v3": "top", "rollback t": "old", "eval t": "now", "propose t alt.wasm": "now"} {
				p.wantRefusal(p.command(strings.Fields(args)...), p.blobOf(word)+" "+cause, "restore it from a backup")
			}
			if !p.statusSays(p.blobOf("now") + " " + cause) {
				t.Error("status does not tell of the live version's module")
			}
			if err := running.feedback(t.Context(), running.wantAnswer("t", countCall, "now."), `"correction": "top"`); err != nil {
				t.Error(err)
			}

			started := startDaemon(t, p.serveOverHTTP())
			started.wantAnswer("other", justAnswer, "one")
			if !strings.Contains(started.logged(), p.blobOf("now")+" "+cause) {
				t.Errorf("a server that cannot load a tool logged:\n%s", started.logged())
			}

			for _, word := range []string{"now", "old", "top"} {
				_ = p.command("propose", "t", word+".wasm").Run() // it repairs, whatever the verdict
			}
			started.awaitAnswer("now")
			if states := p.soundStates("t"); states["v2"] != "live" || p.run("approve", "v3").State != "live" {
				t.Errorf("after the repair: %v", states)
			}
			running.awaitAnswer("top")
		})
	}
}
