package proposer

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"github.com/airlock/airlock/host/internal/shadow/projecttest"
)

// shell is a command that runs a script. It must leave no scratch folder behind.
func (s shop) shell(t *testing.T, script string) Command {
	if runtime.GOOS == "windows" {
		t.Skip("there is no shell")
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Cleanup(func() {
		if left := projecttest.Must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return Command{Args: []string{"sh", "-ec", script, "sh", s.dir}, Project: s.dir, Hidden: []string{filepath.Join(s.dir, "cases.jsonl")}}
}

func (s shop) rewrite(t *testing.T, c Command) (Rewrite, error) {
	return begin(t, NewCommand(s.Workshop, c), Request{}).Rewrite(t.Context())
}

func (s shop) testCommandEdits(t *testing.T) {
	t.Setenv("AGENT_KEY", "a-key-of-some-length")
	t.Setenv("OTHER_KEY", "not-for-it")
	c := s.shell(t, `
		cmp BRIEF.md -
		seen=$(ls -A; env; cat BRIEF*); echo "$seen" >seen.txt
		echo "// more" >>shout.js
		mkdir -p .agent/locked node_modules; touch .agent/locked/log node_modules/new.js "$TMPDIR/notes"; chmod 0 .agent/locked
		echo "NOTE: I used $AGENT_KEY."`)
	c.Env = []string{"AGENT_KEY"}
	session := begin(t, NewCommand(s.Workshop, c), Request{})
	got := projecttest.Must(session.Rewrite(t.Context()))
	if got.Note != "I used [secret]." || !slices.Equal(got.Files.Names(), []string{"seen.txt", "shout.js"}) {
		t.Errorf("got %q and %q", got.Note, got.Files.Names())
	}
	wantText(t, string(got.Files["seen.txt"]), "AGENT_KEY=", "HOME=", "!OTHER_KEY", "!"+marker, `{"id":"l3"`, `{"id":"q3"`, triesFile+"\n")

	got = projecttest.Must(session.Repair(t.Context(), "PROBLEM 1"))
	wantText(t, string(got.Files["seen.txt"]), "PROBLEM 1", "!.agent\nBRIEF")
	wantText(t, string(got.Files["shout.js"]), echo+"// more\n// more\n")

	got = projecttest.Must(s.rewrite(t, s.shell(t, "cat <<'END'\n"+replace("  return text;", "  return 1;")+"END")))
	wantText(t, string(got.Files["shout.js"]), "return 1;")
}

func (s shop) testCommandFailures(t *testing.T) {
	for script, want := range map[string]string{
		`printf 'All is \033[1mwell.'`:                  `printed no edit; its last words: All is \x1b[1mwell.`,
		`ln -s "$1/cases.jsonl" data.txt`:               `"data.txt" is a link`,
		`mkfifo pipe.js`:                                `"pipe.js" is a link or a special file`,
		`head -c 2097152 /dev/zero >big.txt`:            "limit of 2 MiB",
		`seq 1002 | xargs touch`:                        "limit of 1000 files",
		`head -c 9000000 /dev/zero`:                     "limit of 4 MiB",
		`echo "// half done" >>shout.js; exec sleep 99`: "timeout",
	} {
		c := s.shell(t, script)
		if want == "timeout" {
			c.Timeout = 50 * time.Millisecond
		}
		_, err := s.rewrite(t, c)
		wantUnusable(t, err, want)
	}

	_, err := s.rewrite(t, s.shell(t, "echo >>shout.js; echo Please log in >&2; exit 3"))
	if err == nil || errors.Is(err, ErrUnusable) || !strings.HasSuffix(err.Error(), "(exit status 3); its last words: Please log in") {
		t.Errorf("got %v", err)
	}
	_, err = NewCommand(s.Workshop, Command{Args: []string{"sh -c true"}}).Begin(t.Context(), Request{Tool: "shout"})
	if err == nil || !strings.Contains(err.Error(), "as a list") {
		t.Errorf("got %v", err)
	}
}

func (s shop) testCommandWall(t *testing.T) {
	_, noWall := ll.LandlockGetABIVersion()
	c := s.shell(t, `cat "$1/cases.jsonl" >copy.txt || true`)
	for _, read := range [][]string{nil, {s.dir}} {
		c.Read = read
		got, exposed := projecttest.Must(s.rewrite(t, c)), noWall != nil || read != nil
		if strings.Contains(string(got.Files["copy.txt"]), marker) != exposed || got.Unconfined != exposed || (got.Exposure != "") != exposed {
			t.Errorf("with read %q: unconfined %v (%s), and it read %q", read, got.Unconfined, got.Exposure, got.Files["copy.txt"])
		}
	}
}
