package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/host/internal/contract"
)

var live = contract.Contract{Description: "old", InputSchema: []byte(anyObject), OutputSchema: []byte(`{}`)}

func TestContractKeepsWhatIsLeftOut(t *testing.T) {
	for text, want := range map[string]contract.Contract{
		"":                    live,
		"description: new":    {Description: "new", InputSchema: live.InputSchema, OutputSchema: live.OutputSchema},
		"output_schema: null": {Description: "old", InputSchema: live.InputSchema},
		"input_schema: s.yml": {Description: "old", InputSchema: []byte(`{"type":"object","title":"s"}`), OutputSchema: live.OutputSchema},
	} {
		dir := folder(t, "contract.yaml", text+"\nallow: {http: example.com}", "s.yml", "type: object\ntitle: s")
		got, allow, err := LoadContract(filepath.Join(dir, "contract.yaml"), live)
		assertEqual(t, err, nil)
		assertEqual(t, got, want)
		assertEqual(t, allow, Allow{HTTP: []string{"example.com"}})
	}
}

func TestContractCannotChangeTheRubric(t *testing.T) {
	_, _, err := LoadContract(filepath.Join(folder(t, "contract.yaml", "scorers: [exact]"), "contract.yaml"), live)
	assertFaults(t, err, `contract.yaml:1: unknown key "scorers"`)
}

func TestContractReadsOnlyItsFolder(t *testing.T) {
	dir := folder(t, "outside.json", "{}", "proposal/contract.yaml", "")
	file, outside := filepath.Join(dir, "proposal", "contract.yaml"), filepath.Join(dir, "outside.json")
	names := []string{"../outside.json", outside}
	if os.Symlink(outside, filepath.Join(dir, "proposal", "link.json")) == nil { // Windows may refuse
		names = append(names, "link.json")
	}
	for _, name := range names {
		assertEqual(t, os.WriteFile(file, []byte("output_schema: "+name), 0o600), nil)
		_, _, err := LoadContract(file, live)
		assertFaults(t, err, "contract.yaml:1: cannot read the schema "+name+": path escapes")
	}
}
