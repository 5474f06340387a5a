package config

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/textfile"
)

// maxWeight keeps a weighted sum far from overflow.
const maxWeight = 1e6

// Scorer is one entry of a tool's "scorers", with its defaults filled in.
type Scorer struct {
	// Use is the name of a built-in, or else an absolute path.
	Use string
	// Name is unique among the tool's scorers.
	Name    string
	Export  string
	Builtin bool
	// Weight may be 0, but not for all of a tool's scorers.
	Weight float64
	// Config is a JSON object, or nil. That of json_schema always has the
	// schema itself under "schema".
	Config    json.RawMessage
	Allow     Allow
	Limits    host.Limits
	Placement Placement
}

func readScorers(n *node, outputSchema json.RawMessage) (scorers []Scorer) {
	lineOf := map[string]int{}
	weightless := 0
	for _, item := range n.list() {
		s := readScorer(item, outputSchema)
		if line, taken := lineOf[s.Name]; taken && s.Name != "" {
			item.fail(`the scorer on line %d is also named %.60q: give one of them another "name"`, line, s.Name)
		}
		lineOf[s.Name] = item.line
		if s.Weight == 0 && !item.at("weight").failed {
			weightless++
		}
		scorers = append(scorers, s)
	}
	if weightless > 0 && weightless == len(scorers) {
		n.fail("every scorer has weight 0, so there is no score: give one a weight above 0")
	}
	return scorers
}

func readScorer(n *node, outputSchema json.RawMessage) Scorer {
	s := Scorer{Weight: 1}
	var config []entry
	if n.kind != yaml.MappingNode {
		s.use(n)
	} else if s.Placement.read(n, keys{
		"use":    s.use,
		"name":   set(&s.Name, readName),
		"export": set(&s.Export, readName),
		"weight": set(&s.Weight, numberIn(0, maxWeight)),
		"config": set(&config, (*node).mapping),
		"allow":  set(&s.Allow, readAllow),
		"limits": set(&s.Limits, readLimits),
	}) && n.get("use") == nil {
		n.fail(`the scorer has no "use": add the name of a built-in, or a path`)
	}
	if s.Builtin && s.Use == "json_schema" {
		s.Config = schemaScorerConfig(n, config, outputSchema)
	} else if len(config) > 0 {
		s.Config = jsonObject(config)
	}
	return s
}

// use reads which scorer this is, and defaults what follows from that. A path
// has a slash or an extension, so that a misspelt built-in is not taken for one.
func (s *Scorer) use(n *node) {
	use := readName(n)
	if info, ok := builtin.Scorer(strings.ToLower(use)); ok {
		s.Use, s.Builtin = info.Name, true
		s.Name, s.Export = cmp.Or(s.Name, info.Name), cmp.Or(s.Export, info.Export)
	} else if strings.ContainsAny(use, `/\`) || len(filepath.Ext(use)) > 1 {
		s.Use = n.loader.path(use)
		stem := strings.TrimSuffix(filepath.Base(s.Use), filepath.Ext(s.Use))
		s.Name, s.Export = cmp.Or(s.Name, stem, filepath.Base(s.Use)), cmp.Or(s.Export, "score")
	} else {
		n.fail(`unknown scorer %.60q %s; for a folder of your own, start with "./"`, use, textfile.Hint(use, builtinNames()))
	}
}

func builtinNames() (names []string) {
	for _, info := range builtin.Scorers() {
		names = append(names, info.Name)
	}
	return names
}

// schemaScorerConfig puts the schema itself in the config, since the scorer
// can read neither files nor the contract.
func schemaScorerConfig(n *node, config []entry, schema json.RawMessage) json.RawMessage {
	var members [][]byte
	given := false
	for _, e := range config {
		if e.key.value != "schema" {
			members = append(members, jsonMember(e.key.value, readJSON(e.value)))
		} else if given = !e.value.null(); given {
			schema = readSchema(e.value)
		}
	}
	if schema == nil && !given {
		n.fail(`json_schema needs a schema: give the tool a valid "output_schema", or the scorer "config: {schema: PATH}"`)
	}
	return enclose("{", append(members, jsonMember("schema", schema)), "}")
}
