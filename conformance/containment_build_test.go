//go:build unix

package conformance

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

// thievingTool is a Go tool with a header, and some imports and declarations.
func thievingTool(header, rest string) string {
	return header + `package main

import "github.com/airlock/airlock/sdk"
` + rest + `

func init() { sdk.Tool(func(struct{}) (string, error) { return "", nil }) }
func main() {}
`
}

func embedding(pattern string) string {
	return thievingTool("", "import \"embed\"\n\n//go:embed "+pattern+"\nvar loot embed.FS")
}

// outsideSource makes a folder with the marker in files that each tool of the Go
// toolchain would quote in its error, if it read them.
func outsideSource(t *testing.T) (dir string) {
	dir = t.TempDir()
	plant(t, dir, map[string]string{
		"outside/marker":  outsideMarker + " is here\n",
		"outside/go.mod":  "module example.test/outside\n",
		"outside/loot.go": "package outside\n\nvar Loot = " + outsideMarker + "\n",
	})
	return dir
}

func TestContainmentOfBuilds(t *testing.T) {
	const refused = host.Code("refused") // before it counts as source
	plain := thievingTool("", "")
	for _, c := range []struct {
		name         string
		files, links map[string]string
		want         host.Code
		says         string
	}{
		{"assembly include", map[string]string{"main.go": plain, "x_wasm.s": `#include "{outside}/marker"` + "\n"}, nil, refused, "is assembly"},
		{"embed of the parent", map[string]string{"main.go": embedding("../outside/marker")}, nil, host.CodeInvalidModule, "invalid pattern"},
		{"embed of an absolute path", map[string]string{"main.go": embedding("{outside}/marker")}, nil, host.CodeInvalidModule, "invalid pattern"},
		{"embed of a symlink", map[string]string{"main.go": embedding("loot")}, map[string]string{"loot": "../outside/marker"}, refused, "symbolic link"},
		{"embed through a symlink", map[string]string{"main.go": embedding("dir/marker")}, map[string]string{"dir": "../outside"}, refused, "symbolic link"},
		{"embed of a hidden symlink", map[string]string{"main.go": embedding(".loot")}, map[string]string{".loot": "../outside/marker"}, host.CodeInvalidModule, "no matching files"},
		{"source that is a symlink", map[string]string{"main.go": plain}, map[string]string{"loot.go": "../outside/loot.go"}, refused, "symbolic link"},
		{"line directive", map[string]string{"main.go": thievingTool("//line {outside}/marker:1\n", "")}, nil, host.CodeInvalidModule, "directives are not allowed"},
		{"inline line directive", map[string]string{"main.go": thievingTool("", "var _ = /*line {outside}/marker:1:1*/ missing")}, nil, host.CodeInvalidModule, "directives are not allowed"},
		{"cgo include", map[string]string{"main.go": thievingTool("", "// #include \"{outside}/marker\"\nimport \"C\"")}, nil, host.CodeInvalidModule, "cgo is not available"},
		{"linker flag", map[string]string{"main.go": thievingTool("", `//go:cgo_ldflag "{outside}/marker"`)}, nil, host.CodeInvalidModule, "directives are not allowed"},
		{"relative import", map[string]string{"main.go": thievingTool("", `import _ "../outside"`)}, nil, host.CodeInvalidModule, "../outside"},
		{"workspace", map[string]string{
			"main.go": thievingTool("", `import _ "example.test/outside"`), "go.work": "go 1.24\nuse .\nuse {outside}\n",
		}, nil, host.CodeInvalidModule, "example.test/outside"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := outsideSource(t)
			plantTool(t, dir, c.files)
			for name, target := range c.links {
				if err := os.Symlink(target, filepath.Join(dir, "tool", name)); err != nil {
					t.Fatal(err)
				}
			}
			var result struct{ Error host.Error }
			failInSecret(t, &result, "-C", dir, "build", "tool", "-o", "tool.wasm")
			if result.Error.Code != c.want || !strings.Contains(result.Error.Message, c.says) {
				t.Errorf("got %+v, want %q: ...%s...", result.Error, c.want, c.says)
			}
			if _, err := os.Stat(filepath.Join(dir, "tool.wasm")); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("it left a module (%v)", err)
			}
		})
	}
	t.Run("the next build works", func(t *testing.T) { goPlugin(t, "probe") })
}

// The build command is for the operator's own source, and so obeys a go.mod
// beside it. That of a proposal must count for nothing.
func TestContainmentOfAProposedGoMod(t *testing.T) {
	dir := outsideSource(t)
	plant(t, dir, map[string]string{
		"airlock.yaml":   "tools:\n  echo:\n    description: Do nothing\n    source: live/echo.wasm\n    input_schema: {type: object}\n",
		"live/echo.wasm": string(plugin(t, "", `(func (export "invoke"))`)),
	})
	plantTool(t, dir, map[string]string{
		"main.go": thievingTool("", `import _ "example.test/outside"`),
		"go.mod":  "module tool\ngo 1.24\nrequire example.test/outside v0.0.0\nreplace example.test/outside => {outside}\n",
	})
	var result struct {
		State   string
		Reasons []host.Error
	}
	failInSecret(t, &result, "-C", dir, "propose", "echo", "tool")
	if result.State != "rejected" || len(result.Reasons) != 1 || !strings.Contains(result.Reasons[0].Message, "example.test/outside") {
		t.Errorf("got %+v, want it rejected for its import", result)
	}
}

func plantTool(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		plant(t, dir, map[string]string{"tool/" + name: strings.ReplaceAll(text, "{outside}", filepath.Join(dir, "outside"))})
	}
}

// failInSecret runs a command that must fail without showing the marker, and
// decodes its JSON.
func failInSecret(t *testing.T, result any, args ...string) {
	t.Helper()
	var stderr strings.Builder
	cmd := airlock(t, append(args, "--json")...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if shown := string(stdout) + stderr.String(); err == nil || strings.Contains(shown, outsideMarker) {
		t.Errorf("it ended with %v, and showed:\n%s", err, shown)
	}
	if err := json.Unmarshal(stdout, result); err != nil {
		t.Fatalf("%v in %s\n%s", err, stdout, &stderr)
	}
}
