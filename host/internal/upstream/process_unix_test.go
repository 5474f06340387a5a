//go:build unix

package upstream

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/airlock/airlock/host/internal/upstream/upstreamtest"
)

// launcher returns the keys of a shell that does something before it becomes the server.
func launcher(first string) string {
	program, env, _ := strings.Cut(strings.TrimPrefix(upstreamtest.Stdio(), "command: "), ", ")
	return fmt.Sprintf(`command: sh, args: [-c, %q, %s], %s`, first+`; exec "$0"`, program, env)
}

func TestStrayOutputIsLogged(t *testing.T) {
	t.Setenv("TEST_TOKEN", "open-sesame")
	f := start(t, launcher(`printf 'Welcome \033[2J ${TEST_TOKEN}\n'`))
	wantIn(t, f.ask("count", ""), "1")
	wantIn(t, f.logged(), `as=stdout text="Welcome \x1b[2J [hidden]"`)
}

const ownerKeys = "TEST_OWNER_KEYS"

// A stubborn grandchild holds a named pipe open for as long as it lives.
func TestTheWholeGroupEnds(t *testing.T) {
	if keys := os.Getenv(ownerKeys); keys != "" {
		f := start(t, keys)
		f.ask("count", "")
		fmt.Println("running")
		f.ask("wait", "")
		return
	}
	for _, end := range []string{"close", "crash"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			pipe := filepath.Join(dir, "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			keys := launcher(`(trap '' TERM; echo alive; sleep 120; echo survived) >` + pipe + ` 2>&1 & true`)
			var stop func()
			if end == "close" {
				stop = start(t, keys).pool.Close
			} else {
				owner := exec.Command(os.Args[0], "-test.run=^TestTheWholeGroupEnds$")
				owner.Env = append(os.Environ(), ownerKeys+"="+keys, "TMPDIR="+dir)
				out, _ := owner.StdoutPipe()
				if err := owner.Start(); err != nil {
					t.Fatal(err)
				}
				_, _ = out.Read(make([]byte, 1)) // until its server runs
				stop = func() { _, _ = owner.Process.Kill(), owner.Wait() }
			}
			held, err := os.Open(pipe)
			if err != nil {
				t.Fatal(err)
			}
			defer held.Close()
			if _, err := io.ReadFull(held, make([]byte, len("alive\n"))); err != nil {
				t.Fatal(err)
			}
			stop()
			if rest, _ := io.ReadAll(held); len(rest) > 0 {
				t.Errorf("the grandchild %s", rest)
			}
		})
	}
}
