package conformance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

func way(name string) string { return fmt.Sprintf(`{"way": %q}`, name) }

// wantClean checks that a call of misbehave.ts sees nothing of earlier calls.
func wantClean(t *testing.T, p *host.Plugin) {
	t.Helper()
	const want = `[1,false,false,false,"function"]`
	if result := invoke(t, p, way("look"), nil); string(result.Output) != want || len(result.Trace) > 0 {
		t.Errorf("the next call: got %s with the trace %+v, want %s", result.Output, result.Trace, want)
	}
}

func TestJavaScriptIsContained(t *testing.T) {
	module := scriptPlugin(t, scripts+"misbehave.ts")
	eachMode(t, func(t *testing.T, m mode) {
		hurried := m.load(t, module, host.Spec{Limits: host.Limits{Timeout: time.Second}})
		metered := m.load(t, module, host.Spec{Limits: host.Limits{Fuel: 20e6}})
		small := m.load(t, module, host.Spec{Limits: host.Limits{Memory: 32 << 20, Output: 64 << 10}})
		for _, c := range []struct {
			way     string
			plugin  *host.Plugin
			code    host.Code
			message string
		}{
			{"loop", hurried, host.CodeTimeout, ""},
			{"regexp", hurried, host.CodeTimeout, ""},
			{"interval", hurried, host.CodeTimeout, ""},
			{"sleep", hurried, host.CodeTimeout, ""},
			{"caught loop", metered, host.CodeFuel, ""},
			{"regexp", metered, host.CodeFuel, ""},
			{"microtasks", metered, host.CodeFuel, ""},
			{"buffers", small, host.CodeMemory, ""},
			{"arrays", small, host.CodeMemory, ""},
			{"output", small, host.CodeOutput, ""},
			{"logs", small, host.CodeOutput, ""},
			{"recursion", small, host.CodePluginError, "stack"},
			{"native recursion", small, host.CodePluginError, "stack"},
			{"pending", small, host.CodePluginError, "never settles"},
		} {
			t.Run(c.way+" "+string(c.code), func(t *testing.T) {
				t.Parallel()
				_, err := c.plugin.Call(t.Context(), "invoke", []byte(way(c.way)), nil)
				if codeOf(err) != c.code || !strings.Contains(err.Error(), c.message) {
					t.Errorf("got %s: %v", codeOf(err), err)
				}
				wantClean(t, c.plugin)
			})
		}
	})
}

func TestJavaScriptCallsShareNothing(t *testing.T) {
	module := scriptPlugin(t, scripts+"misbehave.ts")
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{})
		invoke(t, p, way("pollute"), nil)
		wantClean(t, p)

		seen := map[string]bool{}
		for _, seed := range []uint64{0, 0, 0, 1, 2} {
			var numbers []string
			output := invoke(t, p, way("random"), &host.CallOptions{Seed: seed}).Output
			if err := json.Unmarshal(output, &numbers); err != nil || len(numbers) == 0 {
				t.Fatalf("got %s: %v", output, err)
			}
			for _, number := range numbers {
				if seen[number] {
					t.Errorf("seed %d: %s was drawn before", seed, number)
				}
				seen[number] = true
			}
			if again := invoke(t, p, way("random"), &host.CallOptions{Seed: seed}).Output; seed != 0 && string(again) != string(output) {
				t.Errorf("seed %d: got %s, then %s", seed, output, again)
			}
		}
	})
}

func TestJavaScriptImportsStayInTheToolsFolder(t *testing.T) {
	const label = "the-hidden-label"
	dir := folderOf(t, "labels.json", `"`+label+`"`, "node_modules/above/index.js", `export default "`+label+`"`)
	for _, path := range []string{"../labels.json", filepath.Join(dir, "labels.json"), "above", "node:fs"} {
		writeFile(t, filepath.Join(dir, "tool", "index.ts"), fmt.Sprintf("\nimport value from %q\nexport default () => value", path))
		for _, source := range []string{"tool", "tool/index.ts"} {
			out, _ := airlock(t, "run", filepath.Join(dir, source), "--json").Output()
			var result struct{ Error host.Error }
			err := json.Unmarshal(out, &result)
			if err != nil || result.Error.Code != host.CodeInvalidModule || !strings.Contains(result.Error.Message, "index.ts:2") || strings.Contains(string(out), label) {
				t.Errorf("%s imports %s: got %s", source, path, out)
			}
		}
	}
}
