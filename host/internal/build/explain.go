package build

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

// Bounds on what a failed build reports.
const (
	maxOutput   = 64 << 10
	maxLines    = 20
	maxLineSize = 300
)

// A headBuffer keeps the first maxOutput bytes written to it.
type headBuffer []byte

func (b *headBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxOutput-len(*b))]...)
	return len(p), nil
}

var (
	// aboutSource matches the ways in which the go command blames a package.
	aboutSource = regexp.MustCompile(`(?m)^(# |package |found packages |.*\.go:\d+)`)
	// aboutHook matches a failure to compile the overlay.
	aboutHook = regexp.MustCompile(`(?m)^# (runtime|internal/chacha8rand)$`)
	// undeclared matches advice to run go get, which would not help.
	undeclared = regexp.MustCompile(`(?:no required module provides|missing go.sum entry for module providing) package ([^\s;:]+).*(?:\n\t.*)*` +
		`|cannot find module providing package ([^\s;:]+).*|package (\S+) is not in std.*`)
)

// explain decides whose fault a failed build is, and says it in their terms.
func (w *workspace) explain(err error, output string) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() {
		return err
	}
	message := w.tidy(output)
	switch {
	case strings.Contains(output, w.proxy()):
		return fmt.Errorf("a dependency is not downloaded, and builds are offline: run \"go mod download\" beside the tool's go.mod\n%s", message)
	case aboutHook.MatchString(output):
		return fmt.Errorf("this release of Airlock cannot build with %s: upgrade Airlock, or put Go %s first on PATH\n%s", w.tc.Version, minGo, message)
	case aboutSource.MatchString(output) && !strings.Contains(output, ": no space left on device\n"):
		return &Error{Message: message}
	}
	return fmt.Errorf("go build: %w\n%s", err, message)
}

// tidy leaves the compiler's messages with the author's own paths, at a
// bounded length, and with no control characters.
func (w *workspace) tidy(output string) string {
	const sep = string(filepath.Separator)
	output = undeclared.ReplaceAllString(output,
		"cannot import $1$2$3: it is not in the standard library, the SDK, or a module in the go.mod and go.sum of the operator's source")
	output = strings.NewReplacer(
		w.path(sourceDir)+sep, "",
		w.path(sourceDir), ".",
		w.modCache+sep, "",
		w.dir+sep, "",
		w.proxy(), "GOMODCACHE",
		w.tc.Root, "GOROOT",
	).Replace(output)

	var lines []string
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "go: downloading ") {
			continue
		}
		if len(lines) == maxLines {
			lines = append(lines, "(more errors left out)")
			break
		}
		lines = append(lines, tidyLine(strings.TrimPrefix(line, "."+sep)))
	}
	return strings.Join(lines, "\n")
}

func tidyLine(line string) string {
	line = strings.TrimRight(line, "\r\n")
	if len(line) > maxLineSize {
		// The cause tends to come last, after a long quoted expression.
		line = line[:maxLineSize/2] + " … " + line[len(line)-maxLineSize/2:]
	}
	return strings.Map(func(r rune) rune {
		if r != '\t' && !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, line)
}
