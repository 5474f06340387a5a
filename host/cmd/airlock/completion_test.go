package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
)

// A completer whose key names nothing would be lost without a word, as when a flag is renamed.
func TestEveryCompleterIsForSomething(t *testing.T) {
	a := new(app)
	unused := a.completers()
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		names := placeholders(cmd)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			placeholder, _ := pflag.UnquoteUsage(flag)
			names = append(names, "--"+flag.Name, placeholder)
		})
		for _, name := range names {
			delete(unused, name)
			delete(unused, strings.TrimPrefix(cmd.CommandPath(), "airlock ")+" "+name)
		}
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	if walk(a.rootCommand()); len(unused) > 0 {
		t.Errorf("no command has %q", slices.Sorted(maps.Keys(unused)))
	}
}

const twoTools = "tools: {slug: {source: a.ts}, shout: {source: b.ts}}\nmodels: {local: {api: openai, model: m, key: {env: KEY}, price: {input: 0, output: 0}}}"

// oddName would make a file if a shell ran it.
const oddName = "$(touch ran)`touch ran`\x1b[2J\nline"

// storedProject has versions in several states. Its store is open until the test ends.
func storedProject(t *testing.T) (dir string, s *store.Store) {
	dir = plainProject(t)
	s, err := store.Open(t.Context(), filepath.Join(dir, project.StoreDir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	for i, v := range []store.Version{
		{Tool: "slug", State: gate.Retired}, {Tool: "slug", State: gate.Live}, {Tool: "slug", State: gate.Review},
		{Tool: "slug", State: gate.Unproven}, {Tool: "gone", State: gate.Retired}, {Tool: oddName, State: gate.Shadow},
	} {
		v.Content = store.HashOf([]byte{byte(i)})
		if err := s.Update(t.Context(), func(tx *store.Tx) error { return tx.Add(&v, store.Act{Actor: "test", Action: "propose"}) }); err != nil {
			t.Fatal(err)
		}
	}
	return dir, s
}

func plainProject(t *testing.T) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "airlock.yaml"), []byte(twoTools), 0o666); err != nil {
		t.Fatal(err)
	}
	return dir
}

// complete returns the names that the command offers at the end of a line.
func complete(t *testing.T, dir, line string) string {
	var out strings.Builder
	root := new(app).rootCommand()
	root.SetOut(&out)
	root.SetErr(new(strings.Builder))
	root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd, "-C", dir}, strings.Split(line, " ")...))
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(out.String())
	return strings.Join(words[:len(words)-1], " ")
}

func TestCompletions(t *testing.T) {
	dir, _ := storedProject(t)
	for line, want := range map[string]string{
		"eval ": "gone shout slug", "eval sl": "slug", "eval slug ": "", "corpus rotate sh": "shout",
		"show ": "v6 v5 v4 v3 v2 v1", "reject ": "v6 v4 v3",
		"approve ": "v3", "approve --override why ": "v4", "approve --override why --now ": "v6 v5 v4 v3 v1",
		"rollback slug --to ": "v1", "rollback --to=": "v5 v1", "eval gone --against ": "v5 live",
		"improve slug --model ": "local", "run --engine was": "wasmtime", "score --scorer lev": "levenshtein",
		"new s": "scorer", "runtime add ": "js", "completion f": "fish", "corpus ro": "rotate",
	} {
		if got := complete(t, dir, line); got != want {
			t.Errorf("airlock %s: got %q, want %q", line, got, want)
		}
	}
}

func filesIn(t *testing.T, dir string) map[string]store.Hash {
	found := map[string]store.Hash{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		found[path] = store.HashOf(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestCompletingChangesNothing(t *testing.T) {
	stored, s := storedProject(t)
	s.Close()
	for dir, want := range map[string]string{stored: "gone shout slug", plainProject(t): "shout slug", t.TempDir(): ""} {
		before := filesIn(t, dir)
		if got := complete(t, dir, "eval "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if after := filesIn(t, dir); !maps.Equal(before, after) {
			t.Errorf("the files were\n%v\nand are\n%v", before, after)
		}
	}
}

const bashCompletion = "/usr/share/bash-completion/bash_completion"

func TestTabInBash(t *testing.T) {
	if !exists(bashCompletion) && os.Getenv("CI") == "" {
		t.Skip("it needs the package bash-completion")
	}
	dir, _ := storedProject(t)
	if err := os.Mkdir(filepath.Join(dir, "airfield"), 0o777); err != nil {
		t.Fatal(err)
	}
	// Readline completes what an interactive bash reads, even from a pipe. Ctrl-A then
	// puts an echo before the line.
	keys := "source " + bashCompletion + "; source <(airlock completion bash); bind 'set show-all-if-ambiguous on'\n"
	for _, typed := range []string{"appr\t\t", "rollback sl\t--t\t\t", "run --engine=was\t", "score airlock.\t", "init air\t", "reject \t"} {
		keys += "airlock " + typed + "\x01echo \n"
	}
	cmd := exec.Command("bash", "--norc", "-i")
	var shown strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(keys), &shown
	cmd.Env = append(os.Environ(), "HISTFILE=", "INPUTRC="+os.DevNull, "TERM=dumb", "COLUMNS=200")
	out, err := cmd.Output()
	const want = "airlock approve v3\nairlock rollback slug --to v1\nairlock run --engine=wasmtime\nairlock score airlock.yaml\nairlock init airfield/\nairlock reject v\n"
	if err != nil || string(out) != want {
		t.Errorf("got %v and\n%swant\n%sThe terminal showed:\n%s", err, out, want, &shown)
	}
	if text := shown.String(); !strings.Contains(text, "$(touch ran)") || strings.Contains(text, "\x1b[2J") || exists(filepath.Join(dir, "ran")) {
		t.Errorf("a name did not stay text:\n%q", text)
	}
}

func TestEachShellGetsAScript(t *testing.T) {
	for shell := range shells {
		out, err := exec.Command("airlock", "completion", shell, "--json").Output()
		var result completionResult
		if json.Unmarshal(out, &result) != nil || result.Shell != shell || !strings.Contains(result.Script, "# "+shell+" completion") {
			t.Errorf("%s: got %v and %.200s", shell, err, out)
		}
	}
}
