package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/airlock/airlock/host/internal/term"
)

// onTerminal returns what a command writes when both its streams are a terminal.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("no terminals here: %v", err)
	}
	defer screen.Close()
	if err := unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil {
		t.Fatal(err)
	}
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer tty.Close()
		(&app{stdout: term.New(tty), stderr: term.New(tty)}).execute(t.Context(), args)
	}()
	shown, _ := io.ReadAll(screen) // it ends with EIO once tty is closed
	return string(shown)
}

func TestRunOnATerminal(t *testing.T) {
	dir := t.TempDir()
	if err := writePlugins(t, dir); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AIRLOCK_CACHE", dir)
	t.Setenv("TERM", "xterm")
	for noColor, wantColor := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		shown := onTerminal(t, "run", filepath.Join(dir, "echo.wasm"), "--input", "a\x1b[2J\u202eb\nc")
		if !strings.Contains(shown, `a\x1b[2J\u202eb`+"\r\nc\r\n") || strings.Contains(shown, "\x1b") != wantColor {
			t.Errorf("NO_COLOR=%s: the terminal got %q", noColor, shown)
		}
	}
}
