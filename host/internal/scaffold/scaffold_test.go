package scaffold

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/source"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, files Files) string {
	dir := t.TempDir()
	check(t, files.Create(dir))
	return dir
}

func read(t *testing.T, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return string(data)
}

// A replacement by a folder would take the build off Airlock's own SDK, and out of the cache.
func TestABuildSeesNoCopyOfTheSDK(t *testing.T) {
	files, err := Plugin("tool", Go)
	check(t, err)
	dir := folderOf(t, files)
	version, err := source.Read(dir)
	check(t, err)
	if want := []string{"main.go", "main_test.go"}; !slices.Equal(version.Names(), want) {
		t.Errorf("the version has %q", version.Names())
	}
	got, err := build.ReadDeps(dir)
	check(t, err)
	want, err := build.ReadDeps(folderOf(t, Files{"go.mod": []byte("module local\nrequire " + airlockModule + " v0.0.0")}))
	check(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("its dependencies are %+v, want %+v", got, want)
	}
}

func TestEntriesLoad(t *testing.T) {
	for _, path := range []string{"words", "exact", "my tools/true", "a: b #c", "../up", "2024"} {
		judges := strings.ReplaceAll("\n"+Entry("scorer", path)+Entry("critic", path), "\n", "\n    ")
		dir := folderOf(t, Files{config.FileName: []byte(Entry("tool", path) + judges)})
		cfg, err := config.Load(dir)
		check(t, err)
		tool, want := cfg.Tools[cfg.Names()[0]], filepath.Join(dir, path)
		if tool.Source != want || tool.Scorers[0].Use != want || tool.Critics[0].Use != want {
			t.Errorf("for %q, got %+v", path, tool)
		}
	}
}

func TestRefreshingGo(t *testing.T) {
	const mine = "\uFEFFmodule mine\r\n\r\ngo 1.26.0\r\n\r\nrequire example.com/dep v1.0.0 // why\r\n"
	dir := folderOf(t, Files{"go.mod": []byte(mine), sdkFolder + "/sdk/gone.go": nil})
	_, err := Refresh(dir, Go)
	check(t, err)
	for _, want := range []string{"module mine", "example.com/dep v1.0.0 // why", airlockModule + " v0.0.0", airlockModule + " => ./" + sdkFolder} {
		if got := read(t, dir, "go.mod"); !strings.Contains(got, want) {
			t.Errorf("go.mod lacks %q:\n%s", want, got)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, sdkFolder, "sdk", "gone.go")); err == nil {
		t.Error("a file of the old SDK is left")
	}
	if again, err := Refresh(dir, Go); err != nil || !slices.Equal(again.Names(), []string{sdkFolder}) {
		t.Errorf("a second time it wrote %q, %v", again.Names(), err)
	}
}

func TestRefreshingKeepsWhatIsTheAuthors(t *testing.T) {
	for _, c := range []struct {
		lang             Lang
		name, text, fail string
	}{
		{Go, "go.mod", "module m\nreplace " + airlockModule + " => ../checkout\n", "go.mod:2: the SDK comes from ../checkout"},
		{Go, "go.mod", "module m\nnonsense\n", "go.mod:2"},
		{TypeScript, typesFile, "type Mine = 1", "is not Airlock's"},
		{TypeScript, "tsconfig.json", "{}", ""},
	} {
		dir := folderOf(t, Files{c.name: []byte(c.text)})
		_, err := Refresh(dir, c.lang)
		if (err == nil) != (c.fail == "") || err != nil && !strings.Contains(err.Error(), c.fail) || read(t, dir, c.name) != c.text {
			t.Errorf("with %s as %q: got %v, and it is now %q", c.name, c.text, err, read(t, dir, c.name))
		}
	}
}
