package jail

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// home is a home folder with a git repository, and a project in that.
type home struct {
	Command
	t    *testing.T
	root string
}

func newHome(t *testing.T) *home {
	if _, err := ll.LandlockGetABIVersion(); err != nil {
		t.Skip("no Landlock:", err)
	}
	h := &home{t: t, root: resolve(t.TempDir())}
	for _, name := range []string{"repo/app/corpus.jsonl", "repo/app/airlock.yaml", "repo/.git/objects/pack", "data/more.jsonl"} {
		h.write(name, "MARKER")
	}
	for _, name := range []string{"notes", ".agent/config", "repo/README", "repo/app/bin/helper", "data/public", "work/tool.js", "tmp/old"} {
		h.write(name, "plain")
	}
	h.Command = Command{
		Path: "/bin/sh", Env: append(Environ(), "HOME="+h.root), Dir: h.at("work"), Temp: h.at("tmp"), Project: h.at("repo/app"),
		Hidden: []string{h.at("repo/app/corpus.jsonl"), h.at("repo/app/.airlock"), h.at("data/more.jsonl")},
	}
	return h
}

func (h *home) at(name string) string { return filepath.Join(h.root, name) }

func (h *home) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) write(name, text string) {
	h.check(os.MkdirAll(filepath.Dir(h.at(name)), 0o700))
	h.check(os.WriteFile(h.at(name), []byte(text), 0o700))
}

// want runs lines of shell, each of which must succeed or, after a "!", fail.
func (h *home) want(lines ...string) (exposure string) {
	h.t.Helper()
	var script, out strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&script, "{ %s; } >/dev/null 2>&1 || echo line %d\n", line, i+1)
	}
	h.Args = []string{"sh", "-c", script.String()}
	exposure, err := h.Run(h.t.Context(), Streams{Out: &out, Err: &out})
	if err != nil || out.Len() > 0 {
		h.t.Errorf("error %v, and these went wrong:\n%s", err, out.String())
	}
	return exposure
}

func (h *home) wantConfined(lines ...string) {
	h.t.Helper()
	if exposure := h.want(lines...); exposure != "" {
		h.t.Errorf("exposed: %s", exposure)
	}
}

func TestAllButTheClosedPathsCanBeRead(t *testing.T) {
	h := newHome(t)
	h.check(os.Symlink(h.Project, h.at("shortcut")))
	h.check(os.Symlink(h.at("data/more.jsonl"), h.at(".agent/link")))
	t.Chdir(h.Project)
	corpus, err := os.Open("corpus.jsonl")
	h.check(err)
	defer corpus.Close()
	h.wantConfined(
		"cat ~/notes ~/.agent/config ~/repo/README ~/data/public /proc/self/status", "ls /usr", "head -c1 /dev/urandom",
		"! cat ~/repo/app/corpus.jsonl", "! cat ~/repo/app/airlock.yaml", "! ls ~/repo/app", "! cat ~/data/more.jsonl",
		"! cat ~/repo/.git/objects/pack", "! cat ~/shortcut/corpus.jsonl", "! cat ~/.agent/link", "! ls /dev",
		"ln -s ~/data/more.jsonl soft && ! cat soft", "! ln ~/data/more.jsonl hard", "! mv ~/repo/app here",
		"! cat /proc/$PPID/cwd/corpus.jsonl", "! cat /proc/$PPID/root/$HOME/data/more.jsonl", "! cat /proc/$PPID/environ",
		fmt.Sprintf("! cat /proc/$PPID/fd/%d", corpus.Fd()), "! cat /proc/self/root/$HOME/data/more.jsonl",
		"grep -q 'CapPrm:.0*$' /proc/self/status", "! test -e /proc/$$/fd/3", `test -z "$AIRLOCK_JAIL"`,
	)
}

func TestOnlyItsOwnFoldersCanBeWritten(t *testing.T) {
	h := newHome(t)
	h.wantConfined("echo >tool.js", "mkdir lib", `echo >"$TMPDIR/x" && test -e ~/tmp/x`,
		"! (echo >~/notes)", "! (echo >~/.agent/new)", "! rm ~/repo/README", "! (echo >>~/repo/app/corpus.jsonl)")

	h.Write = []string{h.root} // which is above the project
	h.wantConfined("echo >~/notes", "echo >~/.agent/new", "! (echo >~/repo/app/airlock.yaml)", "! cat ~/repo/app/corpus.jsonl", "! mv ~/repo ~/.agent")
}

func TestAPartOfTheProjectCanBeOpened(t *testing.T) {
	h := newHome(t)
	h.Read, h.Hidden = []string{h.at("repo/app/bin")}, append(h.Hidden, h.Project)
	h.wantConfined("cat ~/repo/app/bin/helper", "! (echo >~/repo/app/bin/helper)", "! cat ~/repo/app/airlock.yaml")

	h.write("repo/app/agent.sh", "#!/bin/sh\ncat; cat ~/repo/app/corpus.jsonl; exit 3")
	h.Path, h.Read = h.at("repo/app/agent.sh"), nil
	var out strings.Builder
	exposure, err := h.Run(t.Context(), Streams{In: strings.NewReader("brief"), Out: &out})
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 || exposure != "" || out.String() != "brief" {
		t.Errorf("got %q, exposure %q, error %v", out.String(), exposure, err)
	}
}

func TestOtherWorkTreesAreClosed(t *testing.T) {
	h := newHome(t)
	h.write("branch/.git", "gitdir: ../repo/.git/worktrees/branch\n")
	h.write("branch/app/corpus.jsonl", "MARKER")
	h.write("repo/.git/worktrees/branch/commondir", "../..\n")
	h.write("repo/.git/worktrees/branch/gitdir", h.at("branch/.git")+"\n")
	h.wantConfined("! cat ~/branch/app/corpus.jsonl")

	h.Project, h.Hidden = h.at("branch/app"), nil
	h.wantConfined("! cat ~/repo/app/corpus.jsonl", "! cat ~/repo/.git/objects/pack", "cat ~/repo/README")
}

func TestExposures(t *testing.T) {
	for want, set := range map[string]func(*home){
		"the read path":     func(h *home) { h.Read = []string{h.root} },
		"opens":             func(h *home) { h.Read = []string{h.at("repo/.git/objects")} },
		"the write path":    func(h *home) { h.Write = []string{h.at("repo/app/bin")} },
		"has a hard link":   func(h *home) { h.check(os.Link(h.at("data/more.jsonl"), h.at(".agent/copy"))) },
		"app can be read f": func(h *home) { h.Hidden, h.Read = nil, []string{h.Project} },
	} {
		h := newHome(t)
		set(h)
		if got := h.want("cat ~/notes"); !strings.Contains(got, want) {
			t.Errorf("the exposure is %q, want one with %q", got, want)
		}
	}
}

func TestAProgramThatCannotRun(t *testing.T) {
	h := newHome(t)
	h.Path = h.at("notes")
	if _, err := h.Run(t.Context(), Streams{}); err == nil || !strings.Contains(err.Error(), "notes: exec format error") {
		t.Errorf("got %v", err)
	}
}

// The child holds a pipe, so the pipe ends only once the child is dead.
func TestChildrenEndWithTheCommand(t *testing.T) {
	for script, want := range map[string]error{"sleep 999 & echo": nil, "sleep 999 & echo; wait": context.Canceled} {
		h := newHome(t)
		r, w, err := os.Pipe()
		h.check(err)
		ctx, cancel := context.WithCancel(t.Context())
		if want != nil {
			go func() { _, _ = bufio.NewReader(r).ReadByte(); cancel() }()
		}
		h.Args = []string{"sh", "-c", script}
		if _, err := h.Run(ctx, Streams{Out: w}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", script, err, want)
		}
		cancel()
		h.check(w.Close())
		_, err = io.ReadAll(r)
		h.check(errors.Join(err, r.Close()))
	}
}

const mountTable = `21 1 8:1 / / rw - ext4 /dev/a rw
22 21 8:2 /users/me /home/me rw - ext4 /dev/b rw
23 21 8:2 / /mnt/whole\040disk rw - ext4 /dev/b rw
24 21 8:2 /users/me/app/corpus /data rw - ext4 /dev/b rw
25 21 8:2 /users/me/apple /fruit rw - ext4 /dev/b rw
`

func TestAliases(t *testing.T) {
	got := aliases(parseMounts(mountTable), "/home/me/app")
	if want := []string{"/mnt/whole disk/users/me/app", "/data"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseMounts(f *testing.F) {
	f.Add(mountTable, `/a b\c`)
	f.Fuzz(func(t *testing.T, table, path string) {
		aliases(parseMounts(table), "/home/me/app")
		field := strings.NewReplacer(" ", `\040`, "\n", `\012`, `\`, `\134`).Replace(path)
		if got := parseMounts("1 1 8:1 / " + field + " rw\n"); len(got) != 1 || got[0].point != path {
			t.Errorf("%q was read as %q", path, got)
		}
	})
}
