package config

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
)

// Tool is one entry of "tools", with its defaults filled in.
type Tool struct {
	Name   string
	Source string
	// Corpus is empty if the tool has none. If it has one, it has Scorers.
	Corpus string
	Export string
	// Contract always has an input schema, of type object.
	Contract contract.Contract
	Allow    Allow
	// Limits that the file leaves out are zero, which package host defaults.
	Limits    host.Limits
	Placement Placement
	// Config holds values that the tool can ask the host for.
	Config  map[string]string
	Scorers []Scorer
	Promote Promote
}

// RunsAs reports whether a version would run in the same way under either entry.
func (t *Tool) RunsAs(other *Tool) bool {
	return t.Export == other.Export && t.Limits == other.Limits && t.Placement == other.Placement &&
		maps.Equal(t.Config, other.Config) && reflect.DeepEqual(t.Allow, other.Allow)
}

// toolName is MCP's rule.
var toolName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

func readTools(n *node) map[string]*Tool {
	tools := map[string]*Tool{}
	for _, e := range n.mapping() {
		if !toolName.MatchString(e.key.value) {
			e.key.fail(`%.60q cannot name an MCP tool: use 1 to 128 ASCII letters, digits, "_", "-" or "."`, e.key.value)
		}
		tools[e.key.value] = readTool(e.key, e.value)
	}
	return tools
}

func readTool(key, n *node) *Tool {
	t := &Tool{Name: key.value, Export: "invoke", Promote: defaultPromote}
	t.Contract.InputSchema = json.RawMessage(anyObject)
	var scorers *node // read last, because one may need the output schema
	allKnown := t.Placement.read(n, keys{
		"description":   set(&t.Contract.Description, readText),
		"source":        set(&t.Source, readPath),
		"export":        set(&t.Export, readName),
		"input_schema":  set(&t.Contract.InputSchema, readInputSchema),
		"output_schema": set(&t.Contract.OutputSchema, readSchema),
		"allow":         set(&t.Allow, readAllow),
		"limits":        set(&t.Limits, readLimits),
		"config":        set(&t.Config, readValues),
		"corpus":        set(&t.Corpus, readPath),
		"scorers":       func(n *node) { scorers = n },
		"guards":        notRun,
		"critics":       notRun,
		"promote":       set(&t.Promote, readPromote),
	})
	if scorers != nil {
		t.Scorers = readScorers(scorers, t.Contract.OutputSchema)
	}
	if allKnown && t.Source == "" {
		key.fail(`tool %.60q has no "source": add the path of its file or folder`, t.Name)
	}
	if allKnown && t.Corpus != "" && len(t.Scorers) == 0 {
		n.at("corpus").fail(`tool %.60q has a corpus but nothing to score it with: add "scorers: [exact]", or another scorer`, t.Name)
	}
	return t
}

// notRun refuses a safeguard that this release lacks, so that nobody relies on
// it. An empty or zero value asks for nothing, and passes.
func notRun(n *node) {
	if len(n.items)+len(n.entries) > 0 || !n.null() && n.value != "" && n.value != "0" {
		n.fail("%s is not supported by this release of Airlock, and would protect nothing: remove it", n.name)
	}
}
