package config

import (
	"encoding/json"
	"slices"

	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/textfile"
)

// unknownKeys returns the keys of a built-in's config that it does not take, as an error.
func unknownKeys(info builtin.Info, config []entry) error {
	var problems textfile.Problems
	for _, e := range config {
		if key := e.key; len(info.Keys) == 0 {
			problems.Add(key.file, key.line, "%s takes no config: remove %.60q", info.Name, key.value)
		} else if !slices.Contains(info.Keys, key.value) {
			problems.Add(key.file, key.line, "%s has no config key %.60q %s", info.Name, key.value, textfile.Hint(key.value, info.Keys))
		}
	}
	return problems.Err()
}

// checkNeeds reports what a built-in cannot do without.
func checkNeeds(n *node, info builtin.Info, allow Allow) {
	for _, key := range info.Required {
		if key != "schema" && n.at("config").get(key) == nil {
			n.fail(`%s needs %q: write {use: %[1]s, config: {%[2]s: ...}}`, info.Name, key)
		}
	}
	if !info.NeedsModel {
		return
	}
	switch named := n.at("config").get("model"); {
	case len(allow.Models) == 0:
		n.fail(`%s needs a model: define one under "models", and grant it with "allow: {models: [NAME]}"`, info.Name)
	case named == nil && len(allow.Models) > 1:
		n.fail(`%s is granted several models: choose one with "config: {model: NAME}"`, info.Name)
	case named != nil && !slices.Contains(allow.Models, named.value):
		named.fail(`the model %.60q is not granted: add it to this entry's "allow: {models: [...]}"`, named.value)
	}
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
